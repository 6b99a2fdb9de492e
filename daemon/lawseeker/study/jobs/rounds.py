"""A round in its two parts: a search on each island, then one conclusion from all of them."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from lawseeker.design.errors import DesignError, ExhaustedSpace, ImpossibleSpace
from lawseeker.design.readiness import Readiness
from lawseeker.design.situation import Output
from lawseeker.design.stopping import reason_to_stop
from lawseeker.search.population import Population
from lawseeker.search.rounds import merge, search
from lawseeker.search.settings import Budget
from lawseeker.study.findings import Findings, Job, OutputFindings, Searched
from lawseeker.study.jobs.models import describe
from lawseeker.study.jobs.points import next_point
from lawseeker.study.jobs.scene import Scene
from lawseeker.study.jobs.setup import design_errors, settings_of
from lawseeker.study.record import Planned
from lawseeker_client.results import Milestone

_MOST_MILESTONES = 400


def search_island(job: Job, island: int, should_stop: Callable[[], bool]) -> Searched:
    """Search each output in turn. Time that one leaves unused goes to those after it."""
    deadline = time.monotonic() + job.seconds
    scene = Scene(job.snapshot)
    definition, populations, data = scene.definition, scene.populations, scene.scoped_data()
    resting = {output for output, population in populations.items() if job.idle and population.settled}
    outputs = [output for output in definition.outputs if output not in resting]
    seeds = np.random.SeedSequence([definition.seed, job.number, island]).generate_state(len(outputs)).tolist()
    for done, output in enumerate(outputs):
        settings = settings_of(definition, output)
        share = max(deadline - time.monotonic(), 0) / (len(outputs) - done)
        budget = Budget(steps=definition.round_steps) if definition.round_steps else Budget(seconds=share)
        before = populations.get(output)
        populations[output] = search(data[output], before, settings, budget, seeds[done], should_stop)
    checkpoints = {output: population.to_bytes() for output, population in populations.items()}
    return Searched(checkpoints, sum(populations[output].candidates for output in outputs))


@design_errors()
def conclude(
    job: Job, islands: Sequence[Searched], progress: dict[str, list[Milestone]]
) -> tuple[Findings, list[Planned]]:
    """The findings, which count this round's candidates alone, and the next point."""
    checkpoints = dict(islands[0].populations)
    scene = Scene(job.snapshot._replace(populations=checkpoints))
    if len(islands) > 1:
        for output, data in scene.scoped_data().items():
            others = [Population.from_bytes(island.populations[output]) for island in islands[1:]]
            merged = merge(data, [scene.populations[output], *others], settings_of(scene.definition, output))
            scene.populations[output], checkpoints[output] = merged, merged.to_bytes()
    situation, outputs, still_open = scene.situation(), {}, []
    for output, data in scene.data.items():
        population = scene.populations[output]
        readiness = Readiness(Output(data, population), scene.names, situation)
        if not (verdict := readiness.verdict()).is_final:
            still_open.append(readiness)
        models, front = (
            [describe(model, scene.names, output, scene.trials[output]) for model in group]
            for group in (population.listed, population.front)
        )
        milestones = [each for each in progress[output] if each.labels < len(data)]
        if len(milestones) >= _MOST_MILESTONES:
            del milestones[_MOST_MILESTONES // 4 :: 2]  # the first labels are where most happens
        for best in models[:1]:
            figures = best.size, best.rmse, best.r_squared, best.support
            milestones.append(Milestone(len(data), best.text, *figures, verdict.state))
        outputs[output] = OutputFindings(verdict.state, verdict.message, models, front, milestones, verdict.identified)
    settled = all(each.settled or not each.models for each in scene.populations.values())
    candidates = sum(island.candidates for island in islands)
    ending, plan = reason_to_stop(situation, still_open, scene.rng()), []
    try:
        plan = next_point(scene)
    except ExhaustedSpace, ImpossibleSpace:
        ending = ending or ("" if len(situation.pending) else "every allowed point is labelled or infeasible")
    except DesignError:
        pass  # the ask that then tries for itself gets the reason
    return Findings(outputs, checkpoints, job.version, settled, job.number + 1, candidates, ending), plan
