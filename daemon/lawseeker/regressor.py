"""The search as a scikit-learn regressor."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lawseeker import library
from lawseeker.fitting.options import NoiseKind
from lawseeker.fitting.prediction import Prediction
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.search.settings import Settings
from lawseeker_client.files.headers import split_header, to_name


class LawRegressor(RegressorMixin, BaseEstimator):
    """Finds the formula of shortest description for a table.

    It searches for at most `seconds`, or for `steps` if they are given, which makes the result depend on
    `random_state` alone. `operators` are names such as "+" and "exp". The rest are those of `library.fit`.

    Fitting leaves `formula_`, a Python expression; `rivals_`, best first; and `result_`, the whole `library.Fit`.
    """

    def __init__(
        self,
        seconds: float = 10,
        steps: int | None = None,
        operators: Sequence[str] | None = None,
        guesses: Sequence[str | Mapping[str, Any]] = (),
        random_state: int | np.random.RandomState | None = 0,
        tolerance: float | None = None,
        absolute_tolerance: float | None = None,
        low: float | None = None,
        high: float | None = None,
        noise: NoiseKind = "auto",
        rises_with: Sequence[str] = (),
        falls_with: Sequence[str] = (),
        only_guesses: bool = False,
        functions: Mapping[str, str] | None = None,
        catalogue: bool = True,
        standards: Sequence[Mapping[str, Any]] = (),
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
        self.noise = noise
        self.rises_with = rises_with
        self.falls_with = falls_with
        self.only_guesses = only_guesses
        self.functions = functions
        self.catalogue = catalogue
        self.standards = standards

    def fit(
        self, X: ArrayLike, y: ArrayLike, sigmas: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """`sigmas` are the labels' standard deviations, or NaN. A label of twice the weight has half the variance."""
        X, kind = _with_groups_as_text(X)
        inputs, labels = validate_data(self, X, y, y_numeric=True, dtype=kind)
        options = self.get_params()
        operators, seed = options.pop("operators"), check_random_state(options.pop("random_state")).randint(2**31)
        self.result_ = library.fit(
            inputs,
            labels,
            names=_variable_names(getattr(self, "feature_names_in_", [""] * self.n_features_in_)),
            sigmas=sigmas,
            weights=sample_weight,
            seed=int(seed),
            settings=Settings(operators=op.operator_codes(op.OPERATORS if operators is None else operators)),
            **options,
        )
        self.formula_, self.rivals_ = self.result_.formula, self.result_.rivals
        self.identified_ = self.result_.verdict.identified
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The leading formula's values: NaN where it is undefined."""
        inputs = self._inputs(X)
        return self.result_.best.predict(self.result_.numbered(inputs))

    def predict_interval(self, X: ArrayLike) -> Prediction:
        """Values with 95% intervals, for a new measurement and for the law itself."""
        inputs = self._inputs(X)
        return self.result_.predict(inputs)

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        X, kind = _with_groups_as_text(X)
        return np.asarray(validate_data(self, X, reset=False, dtype=kind))


def _with_groups_as_text(table: Any) -> tuple[Any, type | str]:
    """A data frame's columns of text and of categories are groups. Also returns the type to validate it as."""
    kinds = dict(table.dtypes) if hasattr(table, "astype") and hasattr(table, "columns") else {}
    categories = {name: str for name, kind in kinds.items() if kind.name == "category"}
    has_groups = any(kind.kind == "O" for kind in kinds.values())
    return table.astype(categories) if categories else table, object if has_groups else "numeric"


def _variable_names(headers: Sequence[str]) -> list[str]:
    """Distinct names that a Python expression can hold: 'Flow rate (mL/min)' becomes Flow_rate."""
    names: list[str] = []
    for column, header in enumerate(headers):
        name = to_name(split_header(header)[0]) or f"x{column}"
        while name in names or name in op.RESERVED_NAMES:
            name += "_"
        names.append(name)
    return names
