"""Seeded random laws, from a grammar wider than matching's own: it nests functions and puts constants anywhere."""

import numpy as np

from benchmarks.laws import Law

_WRAPPERS = ["sqrt({})", "({})**2", "exp(-({})/{c})", "log({c} + {})", "sin({})", "cos({})", "tanh(({})/{c})"]
_WRAPPERS += ["atan({})", "({c} + {})", "1/({c} + {})", "({})**{c}", "{c}*{}"]


def random_laws(count: int, seed: int) -> list[Law]:
    rng = np.random.default_rng(seed)
    laws: list[Law] = []
    while len(laws) < count:
        names = [f"x{index}" for index in range(rng.integers(1, 7))]
        leaves = [*names, *rng.choice(names, rng.integers(0, 2))]
        variables = {name: (low := round(rng.uniform(0.3, 2), 1), low * int(rng.integers(2, 6))) for name in names}
        law = Law(f"random{seed}-{len(laws)}", _expression(list(rng.permutation(leaves)), rng), variables)
        values = law.formula.evaluate(law.sample(2000, rng))
        # A law with a pole, or one that hardly varies, would be judged on a few points alone.
        if np.isfinite(values).all() and 1e-3 * abs(values.mean()) < values.std() < 5 * np.abs(values).mean():
            laws.append(law)
    return laws


def _expression(leaves: list[str], rng: np.random.Generator) -> str:
    if len(leaves) == 1:
        text = leaves[0]
    else:
        split = rng.integers(1, len(leaves))
        symbol = rng.choice(["*", "*", "/", "+", "-"])
        text = f"({_expression(leaves[:split], rng)}){symbol}({_expression(leaves[split:], rng)})"
    if rng.random() < 0.3:
        number = rng.choice([2, 3, round(rng.uniform(0.2, 4), 2)], p=[0.2, 0.1, 0.7])
        text = str(rng.choice(_WRAPPERS)).format(f"({text})", c=number)
    return text
