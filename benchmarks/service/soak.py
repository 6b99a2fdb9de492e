"""Steady use for a long time, then none: memory as it goes, and the processor time of the idle daemon."""

import random
import time

import click

from benchmarks.service.bench import measure, megabytes, print_table, processes, seeded_study, warm_daemon

_STUDIES = 4
_SAMPLES = 10


@click.command(help=__doc__)
@click.option("--minutes", default=20.0, show_default=True)
@click.option("--idle-seconds", default=20.0, show_default=True, help="How long to watch the idle daemon.")
def main(minutes: float, idle_seconds: float) -> None:
    rng, rows = random.Random(0), []
    with warm_daemon() as (daemon, client):
        studies = [seeded_study(client, f"soak-{n}", 5, round_seconds=0.5, idle_seconds=3) for n in range(_STUDIES)]
        started, labels = time.monotonic(), 0
        for sample in range(1, _SAMPLES + 1):
            while time.monotonic() < started + 60 * minutes * sample / _SAMPLES:
                study = rng.choice(studies)
                for trial in study.ask_batch(rng.choice([1, 1, 4])):
                    study.tell(trial, measure(trial.point, rng))
                    labels += 1
                study.predict([trial.point], wait=False)
                study.overview(wait=False)
            own = processes(daemon)[0].memory_info().rss / 1e6
            rows.append([f"{(time.monotonic() - started) / 60:.1f}", labels, round(own), round(megabytes(daemon))])
        while any(status.searching for status in client.studies()):
            time.sleep(1)

        def processor_seconds() -> float:
            return sum(sum(process.cpu_times()[:2]) for process in processes(daemon))

        before = processor_seconds()
        time.sleep(idle_seconds)
        share = (processor_seconds() - before) / idle_seconds
    print_table(["Minutes", "Labels", "Daemon, MB", "With workers, MB"], rows)
    print(f"\nOnce idle: {share:.2%} of a core.")


if __name__ == "__main__":
    main()
