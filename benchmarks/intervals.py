"""The bias of fitted laws under heavy noise, and how often the 95% intervals hold what they claim to."""

import argparse
from collections.abc import Callable

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.driving import on_daemons
from benchmarks.laws import Instrument, Law
from benchmarks.suites import SUITES, read_toml
from lawseeker.formula.arrays import Floats
from lawseeker.library import fit
from lawseeker_client import Client

POWER_LAW = Law("power", "7.4*p**1.4*q/s**1.8", {"p": (1, 3), "q": (1, 3), "s": (1, 4)})
CURVES = [
    Law("decay", "4.1*c*exp(-0.23*t)", {"c": (1, 5), "t": (0, 9)}),
    Law("uptake", "2.6*sqrt(c)*t/(1.9 + t)", {"c": (1, 5), "t": (0.5, 9)}),
    Law("growth", "0.8*exp(0.07*c*t)", {"c": (1, 5), "t": (0, 9)}),
]
ROWS, BIAS_ROWS, STEPS = 30, 100, 8
WELL_GAIN, WELL_NOISE, WELL_TIMES, MOST_WELLS = 0.05, 0.005, 10, 30

# The standard deviation of each label, given the law's values, for the cases in which sigmas are told.
SIGMAS: dict[str, Callable[[Floats], Floats]] = {
    "Sigmas, all equal": lambda values: np.full(len(values), 0.02 * np.median(np.abs(values))),
    "Sigmas, as of counts": lambda values: 0.02 * np.sqrt(np.abs(values) * np.median(np.abs(values))),
}
INSTRUMENTS = {f"Rounded to {digits} digits": Instrument(digits=digits) for digits in (2, 3, 4)}
INSTRUMENTS |= {f"Relative noise of {100 * size:g}%": Instrument(size) for size in (1e-4, 1e-3, 0.01, 0.1, 0.4)}
INSTRUMENTS |= {f"Additive noise of {100 * size:g}%": Instrument(0, size) for size in (1e-4, 0.01, 0.4)}


def bias(noise: float, seed: int) -> float:
    rng = np.random.default_rng(seed)
    inputs, (fresh, truth) = POWER_LAW.sample(BIAS_ROWS, rng), POWER_LAW.fresh
    found = fit(inputs, Instrument(noise).measure(POWER_LAW, inputs, rng), steps=STEPS, seed=seed, catalogue=False)
    return float(np.mean(found.predict(fresh).value / truth) - 1)


def cover(case: str, law: Law, seed: int) -> tuple[float, float]:
    """The shares of fresh labels, and of the law's own values, that lie in their intervals."""
    rng = np.random.default_rng(seed)
    law = law.disguised(rng)
    inputs = np.vstack([law.sample(ROWS, rng), law.fresh[0]])
    truth, sigmas = law.formula.evaluate(inputs), None
    if case in SIGMAS:
        sigmas = SIGMAS[case](truth)
        labels, sigmas = rng.normal(truth, sigmas), sigmas[:ROWS]
    else:
        labels = INSTRUMENTS[case].measure(law, inputs, rng)
    said = fit(inputs[:ROWS], labels[:ROWS], sigmas=sigmas, steps=STEPS, seed=seed, catalogue=False).predict(
        inputs[ROWS:]
    )
    return _inside(labels[ROWS:], said.low, said.high), _inside(truth[ROWS:], said.law_low, said.law_high)


def wells(client: Client, seed: int, is_batched: bool) -> tuple[float, float, int, bool]:
    """As `cover`, at the end of a study of wells that each have a gain; then the wells, and whether it converged."""
    rng, law = np.random.default_rng(seed), CURVES[seed % len(CURVES)]
    study = client.create_study(
        f"wells{seed}{is_batched}", law.variables, seed=seed, round_steps=STEPS, catalogue=False
    )
    times, count = np.linspace(*law.variables["t"], WELL_TIMES), 0
    while count < MOST_WELLS and not study.status().converged:
        trial, count = study.ask(), count + 1
        points = np.column_stack([np.full(WELL_TIMES, trial.point["c"]), times])
        labels = law.formula.evaluate(points) * rng.normal(1, WELL_GAIN) * rng.normal(1, WELL_NOISE, WELL_TIMES)
        rows = [{"point": {"c": c, "t": t}, "value": y} for (c, t), y in zip(points.tolist(), labels, strict=True)]
        rows[0]["trial"] = trial.id
        for part in [rows] if is_batched else [[row] for row in rows]:
            study.tell_many(part)
    fresh, truth = law.fresh
    said = np.array([(p.low, p.high, p.law_low, p.law_high) for p in study.predict(fresh.tolist())]).T
    labels = truth * rng.normal(1, WELL_GAIN, len(truth)) * rng.normal(1, WELL_NOISE, len(truth))
    return _inside(labels, *said[:2]), _inside(truth, *said[2:]), count, study.status().converged


def _inside(values: Floats, lows: Floats, highs: Floats) -> float:
    return float(np.mean((lows <= values) & (values <= highs)))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("parts", nargs="*", default=["bias", "cover", "wells"], help="of bias, cover and wells")
    parts = arguments.parse_args().parts
    if "bias" in parts:
        print_header("Relative noise", "Mean bias over 50 seeds", "Its standard error")
        for noise in (0.2, 0.4):
            biases = [bias(noise, seed) for seed in range(50)]
            print_row(f"{noise:.0%}", f"{np.mean(biases):+.2%}", f"{np.std(biases) / 50**0.5:.2%}")
    if "cover" in parts:
        print_header("Labels", "Fresh labels inside", "The law inside")
        laws = read_toml(SUITES / "fresh_lab.toml")
        for case in [*SIGMAS, *INSTRUMENTS]:
            shares = np.mean([cover(case, law, seed) for seed, law in enumerate(laws)], axis=0)
            print_row(case, *(f"{share:.1%}" for share in shares))
    if "wells" in parts:
        print_header("Wells", "Fresh labels inside", "The law inside", "Wells, median", "Converged")
        for is_batched in (True, False):
            runs = np.array(
                list(on_daemons(lambda client, task: wells(client, *task), [(s, is_batched) for s in range(18)], 1))
            )
            shares = [f"{share:.1%}" for share in runs[:, :2].mean(axis=0)]
            print_row(
                "Told together" if is_batched else "Told singly",
                *shares,
                np.median(runs[:, 2]),
                f"{runs[:, 3].sum():g} of {len(runs)}",
            )


if __name__ == "__main__":
    main()
