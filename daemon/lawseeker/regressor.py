"""The search as a scikit-learn regressor."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lawseeker import library
from lawseeker.fitting.prediction import Prediction
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.parser import parse
from lawseeker.search.settings import Settings
from lawseeker_client.files.headers import split_header, to_name


class LawRegressor(RegressorMixin, BaseEstimator):
    """Finds the formula of shortest description for a table.

    It searches for at most `seconds`, or for `steps` if they are given, which makes the result depend on
    `random_state` alone. `operators` are names such as "+" and "exp", and `guesses` are formulas of your own.
    With a tolerance it finds the shortest formula that meets it. `low` and `high` bound what the output can be.

    Fitting leaves `formula_`, a Python expression; `rivals_`, best first; and `result_`, the whole `library.Fit`.
    """

    def __init__(
        self,
        seconds: float = 10,
        steps: int | None = None,
        operators: Sequence[str] | None = None,
        guesses: Sequence[str] = (),
        random_state: int | np.random.RandomState | None = 0,
        tolerance: float | None = None,
        absolute_tolerance: float | None = None,
        low: float | None = None,
        high: float | None = None,
    ) -> None:
        self.seconds = seconds
        self.steps = steps
        self.operators = operators
        self.guesses = guesses
        self.random_state = random_state
        self.tolerance = tolerance
        self.absolute_tolerance = absolute_tolerance
        self.low = low
        self.high = high

    def fit(self, X: ArrayLike, y: ArrayLike, sigmas: ArrayLike | None = None) -> Self:
        """`sigmas` are the labels' standard deviations, with NaN for any that is not known."""
        inputs, labels = validate_data(self, X, y, y_numeric=True)
        names = _variable_names(getattr(self, "feature_names_in_", [""] * self.n_features_in_))
        settings = Settings(
            operators=op.operator_codes(op.OPERATORS if self.operators is None else self.operators),
            guesses=tuple(parse(guess, names, free_constants=True) for guess in self.guesses),
        )
        seed = int(check_random_state(self.random_state).randint(2**31))
        self.result_ = library.fit(
            inputs,
            labels,
            names=names,
            sigmas=sigmas,
            seconds=self.seconds,
            steps=self.steps,
            seed=seed,
            settings=settings,
            tolerance=self.tolerance,
            absolute_tolerance=self.absolute_tolerance,
            low=self.low,
            high=self.high,
        )
        self.formula_, self.rivals_ = self.result_.formula, self.result_.rivals
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The leading formula's values: NaN where it is undefined."""
        inputs = self._inputs(X)
        return self.result_.best.predict(inputs)

    def predict_interval(self, X: ArrayLike) -> Prediction:
        """Values with 95% intervals, for a new measurement and for the law itself."""
        inputs = self._inputs(X)
        return self.result_.predict(inputs)

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False), float)


def _variable_names(headers: Sequence[str]) -> list[str]:
    """Distinct names that a Python expression can hold: 'Flow rate (mL/min)' becomes Flow_rate."""
    names: list[str] = []
    for column, header in enumerate(headers):
        name = to_name(split_header(header)[0]) or f"x{column}"
        while name in names or name in op.RESERVED_NAMES:
            name += "_"
        names.append(name)
    return names
