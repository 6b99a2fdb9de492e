"""Labels until the right form leads on the noisy lab suite: batches of 8 against single asks."""

import argparse
import math

import numpy as np

from benchmarks.campaign import LawCampaign, lab_runs, parser, print_header, print_row
from benchmarks.laws import Law

BATCH = 8
MOST_LABELS = 40


def needed(law: Law, seed: int, batch: int, options: argparse.Namespace) -> float:
    """Each label buys one round of search, whether it comes alone or in a batch."""
    campaign = LawCampaign(law, seed, options)
    while len(campaign.data) < MOST_LABELS:
        campaign.measure(campaign.ask(batch), rounds=batch)
        if campaign.has_form:
            return len(campaign.data)
    return math.inf


def main() -> None:
    options = parser(__doc__, steps=2, seeds=2).parse_args()
    counts = np.array([[needed(law, seed, batch, options) for batch in (1, BATCH)] for law, seed in lab_runs(options)])
    single, batched = counts.T
    allowed = np.ceil(1.5 * single / BATCH) * BATCH
    print_header("", "Median labels", f"Found within {MOST_LABELS}")
    for title, labels in ("Single asks", single), (f"Batches of {BATCH}", batched):
        print_row(title, np.median(labels), f"{np.isfinite(labels).sum()} of {len(labels)}")
    print_row(
        "1.5 × single, in whole batches", math.ceil(1.5 * min(np.median(single), MOST_LABELS) / BATCH) * BATCH, ""
    )
    judged = allowed <= MOST_LABELS
    print(f"\nBatches kept within their own run's allowance in {(batched <= allowed)[judged].sum()} of {judged.sum()}.")


if __name__ == "__main__":
    main()
