"""A script that runs an instrument. Start `lawseeker serve` first, and put your own code in `measure_rate`."""

import random

from lawseeker_client import Client

bench = random.Random(1)


def measure_rate(substrate: float, enzyme: float) -> float:
    """Stands in for a plate reader, with 1% of noise and the odd bubble."""
    if bench.random() < 0.1:
        raise OSError("bubble in the cuvette")
    return 42 * enzyme * substrate / (0.8 + substrate) * bench.gauss(1, 0.01)


with Client() as client:
    # Running the script again resumes the study.
    study = client.create_study(
        "enzyme",
        variables={
            "substrate": {"low": 0.05, "high": 10, "scale": "log", "unit": "mmol/L"},
            "enzyme": {"low": 0.1, "high": 2, "unit": "mg/L"},
        },
        outputs={"rate": "umol/L/min"},
        budget=16,
        round_seconds=0.2,  # the default is 2, which a real measurement will hardly notice
    )
    while not study.status().done:
        trial = study.ask(owner="plate reader")  # after a crash, the owner gets the same trial back
        try:
            study.tell(trial, measure_rate(**trial.point))
        except OSError as error:
            study.fail(trial, note=str(error))

    print(study.status())
    print("rate =", study.best())
    expected = study.predict({"substrate": 0.8, "enzyme": 1})[0]
    print(f"At 0.8 mmol/L and 1 mg/L expect {expected.value:.2f}, or {expected.low:.2f} to {expected.high:.2f}")
