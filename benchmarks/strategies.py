"""Error on the noisy lab suite after N labels for each strategy, against uniform sampling after 2N."""

import argparse

import numpy as np

from benchmarks.campaign import LawCampaign, lab_runs, parser, print_header, print_row, typical
from benchmarks.laws import Law
from lawseeker.design.strategies.registry import STRATEGIES

STOPS = (12, 20)


def run(law: Law, seed: int, strategy: str, stops: list[int], options: argparse.Namespace) -> list[tuple[float, bool]]:
    campaign, results = LawCampaign(law, seed, options), []
    if strategy == "correlation" and len(law.variables) < 3:
        strategy = "distance"
    for stop in stops:
        while len(campaign.data) < stop:
            campaign.measure(campaign.ask(1, strategy))
        results.append((campaign.error, campaign.has_form))
    return results


def main() -> None:
    arguments = parser(__doc__, steps=3, seeds=1)
    arguments.add_argument("strategies", nargs="*", default=["auto", "uniform"], help=f"of {', '.join(STRATEGIES)}")
    options = arguments.parse_args()
    print_header("Strategy", "Labels", "Error / noise, geometric mean", "Median", "Right form")
    for strategy in options.strategies:
        stops = [*STOPS, *(2 * stop for stop in STOPS if strategy == "uniform")]
        results = np.array([run(law, seed, strategy, stops, options) for law, seed in lab_runs(options)])
        for stop, (errors, forms) in zip(stops, results.transpose(1, 2, 0), strict=True):
            print_row(strategy, stop, typical(errors), np.median(errors), f"{forms.sum():.0f} of {len(forms)}")


if __name__ == "__main__":
    main()
