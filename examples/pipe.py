"""A simulator that is a program: it takes its inputs as arguments and prints its result last.

It solves Colebrook's equation for the friction factor of turbulent flow in a pipe, which has no explicit solution.
"""

import sys
from math import log10


def friction(reynolds: float, roughness: float) -> float:
    root = 7.0
    for _ in range(100):
        root = -2 * log10(roughness / 3.7 + 2.51 * root / reynolds)
    return root**-2


if __name__ == "__main__":
    print("Solving Colebrook's equation")
    print(friction(*map(float, sys.argv[1:])))
