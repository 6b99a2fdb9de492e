"""A simulator in the same process as the loop. Start `lawseeker serve` first."""

from scipy.integrate import solve_ivp

from lawseeker_client import Client

GRAVITY = 9.81


def climb(speed: float, drag: float) -> float:
    """The seconds for which a ball rises, if thrown straight up through a syrup."""

    def at_the_top(time: float, state: list[float]) -> float:
        return state[0]

    at_the_top.terminal = True
    flight = solve_ivp(
        lambda time, state: -GRAVITY - drag * state, (0, 100), [speed], events=at_the_top, rtol=1e-12, atol=1e-12
    )
    return flight.t[-1]


with Client() as client:
    study = client.create_study("climb", {"speed": (1, 30), "drag": (0.1, 5, "log")}, round_seconds=0.5)
    while not (status := study.status()).converged and status.labels < 30:
        trial = study.ask()
        study.tell(trial, climb(**trial.point))
    print(status)
    print("time =", study.best().formula)
