"""A simulator in the same process as the loop. Start `lawseeker serve` first."""

from scipy.integrate import solve_ivp

from lawseeker_client import Client

GRAVITY = 9.81


def time_to_half(level: float, tank: float, hole: float) -> float:
    """The seconds in which a tank loses half of its water through a hole. `tank` and `hole` are diameters."""

    def sinking(time: float, height: list[float]) -> float:
        return -((hole / tank) ** 2) * (2 * GRAVITY * abs(height[0])) ** 0.5

    def half_empty(time: float, height: list[float]) -> float:
        return height[0] - level / 2

    half_empty.terminal = True
    return solve_ivp(sinking, (0, 1e9), [level], events=half_empty, rtol=1e-12, atol=1e-12).t[-1]


with Client() as client:
    study = client.create_study("tank", {"level": (0.2, 5), "tank": (0.5, 3), "hole": (0.005, 0.1, "log")})
    while not (status := study.status()).done:
        trial = study.ask()
        study.tell(trial, time_to_half(**trial.point))
    print(status)
    print("time =", study.best().formula)
