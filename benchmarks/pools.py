"""Error on the noisy lab suite when rows of a pool are chosen, against twice as many picked at random."""

import argparse

import numpy as np

from benchmarks.campaign import LawCampaign, lab_runs, parser, print_header, print_row, typical
from benchmarks.laws import Law
from lawseeker.design.asking import choose

STOPS = (6, 8, 12, 16)


def errors(law: Law, seed: int, strategy: str, stops: list[int], options: argparse.Namespace) -> list[float]:
    campaign = LawCampaign(law, seed, options)
    pool, found = campaign.law.sample(options.rows, campaign.rng), []
    for stop in stops:
        while len(campaign.data) < stop:
            campaign.measure(pool[choose(campaign.situation, pool, 1, campaign.rng, strategy)])
        found.append(campaign.error)
    return found


def main() -> None:
    arguments = parser(__doc__, steps=2, seeds=1)
    arguments.add_argument("--rows", type=int, default=10_000, help="in the pool")
    options = arguments.parse_args()
    chosen, drawn = (
        np.array([errors(law, seed, strategy, stops, options) for law, seed in lab_runs(options)])
        for strategy, stops in (("auto", list(STOPS)), ("uniform", [2 * stop for stop in STOPS]))
    )
    print_header("N", "Error / noise after N chosen", "After 2N at random", "Runs in which N chosen are no worse")
    for stop, ours, theirs in zip(STOPS, chosen.T, drawn.T, strict=True):
        print_row(stop, typical(ours), typical(theirs), f"{(ours <= theirs).sum()} of {len(ours)}")


if __name__ == "__main__":
    main()
