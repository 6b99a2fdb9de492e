"""Three slow instruments work on one study at once, with asyncio. Start `lawseeker serve` first."""

import asyncio

from lawseeker_client import AsyncClient, AsyncStudy


async def measure_power(voltage: float, resistance: float) -> float:
    """Stands in for a power meter that needs time to settle."""
    await asyncio.sleep(0.1)
    return voltage**2 / resistance


async def work(study: AsyncStudy, instrument: str) -> None:
    while not (await study.status()).done:
        trial = await study.ask(owner=instrument)  # never a point that another instrument is working on
        await study.tell(trial, await measure_power(**trial.point), tags=[instrument])


async def main() -> None:
    async with AsyncClient() as client:
        variables = {"voltage": (1, 24), "resistance": (10, 10_000, "log")}
        study = await client.create_study("heater", variables, round_seconds=0.5)
        await asyncio.gather(*(work(study, f"meter-{number}") for number in (1, 2, 3)))
        print(await study.status())
        print("power =", (await study.best()).formula)


asyncio.run(main())
