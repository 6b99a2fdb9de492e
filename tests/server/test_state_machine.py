"""A real daemon against a model of two lists, through any order of calls and kills."""

import itertools

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from lawseeker_client import Conflict

picks = st.integers(0, 20)
values = st.sampled_from([0.0, -2.5, 1e-300, 0.1 + 0.2])
has_trials = precondition(lambda machine: machine.model)


def test_the_daemon_follows_the_model(own_daemon):
    numbers = itertools.count()

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.study = client.create_study(f"machine-{next(numbers)}", {"x": (0, 1)}, round_steps=1)
            self.model = []  # the state and value of each trial
            self.restarted = False

        def attempt(self, pick, call, allowed, outcome):
            index = pick % len(self.model)
            if allowed(*self.model[index]):
                call(index + 1)
                self.model[index] = outcome
            else:
                with pytest.raises(Conflict):
                    call(index + 1)

        @precondition(lambda machine: not machine.restarted)  # afterwards it would wait for a worker to start
        @rule()
        def ask(self):
            self.model.append(("pending", None))
            assert self.study.ask(wait=False).id == len(self.model)

        @rule(value=values)
        def observe(self, value):
            self.model.append(("labelled", value))
            assert self.study.observe({"x": 0.5}, value).id == len(self.model)

        @has_trials
        @rule(pick=picks, value=values)
        def tell(self, pick, value):
            self.attempt(
                pick, lambda id: self.study.tell(id, value), lambda _, old: old in (None, value), ("labelled", value)
            )

        @has_trials
        @rule(pick=picks, value=values)
        def amend(self, pick, value):
            self.attempt(
                pick, lambda id: self.study.amend(id, value), lambda _, old: old is not None, ("labelled", value)
            )

        @has_trials
        @rule(pick=picks)
        def retract(self, pick):
            self.attempt(pick, self.study.retract, lambda *_: True, ("retracted", None))

        @has_trials
        @rule(pick=picks, state=st.sampled_from(["failed", "infeasible"]))
        def fail(self, pick, state):
            self.attempt(
                pick, lambda id: self.study.fail(id, state == "infeasible"), lambda _, old: old is None, (state, None)
            )

        @precondition(lambda machine: len(machine.model) >= 5 and not machine.restarted)
        @rule()
        def restart(self):
            own_daemon.kill()
            own_daemon.start()
            self.restarted = True
            restarts.append(self.study.name)

        @invariant()
        def agrees(self):
            assert [(trial.state, trial.value) for trial in self.study.trials()] == self.model
            status, states = self.study.status(wait=False), [state for state, _ in self.model]
            counts = status.labels, status.pending, status.failed, status.infeasible
            assert counts == tuple(map(states.count, ("labelled", "pending", "failed", "infeasible")))

    restarts = []
    quick = {"max_examples": 4, "stateful_step_count": 60, "phases": [Phase.generate], "deadline": None}
    with own_daemon.client() as client:
        run_state_machine_as_test(
            Machine,
            settings=settings(derandomize=True, database=None, suppress_health_check=list(HealthCheck), **quick),
        )
    assert restarts
