"""The share of asks 21 to 60 that land in an infeasible 30% of the space, on the noisy lab suite."""

import argparse
from collections.abc import Callable

import numpy as np

from benchmarks.campaign import LawCampaign, lab_runs, parser, print_header, print_row
from benchmarks.laws import Law
from lawseeker.design.feasibility import Feasibility
from lawseeker.formula.arrays import Floats

ASKS, LEARNING = 60, 20
SHARE = 0.3

# How deep each point of the unit box lies in a region, given a direction of ±1 for each variable.
REGIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "one variable too far": lambda unit, signs: unit[:, 0] * signs[0],
    "slanted corner": lambda unit, signs: unit @ signs,
    "square corner": lambda unit, signs: ((unit - 0.5) * signs).min(axis=1),
    "island": lambda unit, signs: -np.linalg.norm(unit - 0.5 - 0.1 * signs, axis=1),
    "outer rim": lambda unit, signs: np.linalg.norm(unit - 0.5, axis=1),
}


def run(law: Law, seed: int, region: str, options: argparse.Namespace) -> tuple[float, float]:
    """The share of late asks that fail, and the share of the feasible space that is still asked about at the end."""
    campaign = LawCampaign(law, seed, options)
    space, signs = campaign.space, campaign.rng.choice([-1.0, 1.0], len(law.variables))
    probes = campaign.rng.random((4000, len(space)))
    depths = REGIONS[region](probes, signs)
    edge, failed = np.quantile(depths, 1 - SHARE), []
    for _ in range(ASKS):
        point = campaign.ask()
        failed.append(REGIONS[region](space.to_unit(point), signs)[0] > edge)
        if failed[-1]:
            campaign.infeasible = np.vstack([campaign.infeasible, point])
        else:
            campaign.measure(point)
    trusted = Feasibility(campaign.situation, campaign.rng).safe(space.from_unit(probes[depths <= edge]))
    return float(np.mean(failed[LEARNING:])), float(trusted.mean())


def main() -> None:
    arguments = parser(__doc__, steps=1, seeds=1)
    arguments.set_defaults(every=3)
    options = arguments.parse_args()
    print_header("Region", "Late asks that fail", "In the worst run", "Feasible space kept open")
    for region in REGIONS:
        failed, kept = np.transpose([run(law, seed, region, options) for law, seed in lab_runs(options)])
        print_row(region, f"{failed.mean():.1%}", f"{failed.max():.1%}", f"{kept.mean():.0%}")


if __name__ == "__main__":
    main()
