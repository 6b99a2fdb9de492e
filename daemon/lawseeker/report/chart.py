"""A chart as SVG. Its style comes from classes alone, which lets a page forbid inline styles."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from lawseeker.formula.arrays import Flags, Floats
from lawseeker.report.axes import Axis, Ticks

WIDTH, HEIGHT = 340, 236

_TOP, _BOTTOM, _RIGHT = 8, 40, 14
_LETTER = 7  # the width of a digit
_LONGEST_TITLE = 36
_CELL = 3
_SHADES = (0, 1 / 12, 1 / 6, 1 / 3, 2 / 3)  # of the fullest cell
_TIP = Markup("<title>{}</title>")


class Chart:
    """Clouds lie under the curves, and single dots on top. A mark's `kind` is a class of the style sheet."""

    def __init__(self, x: Axis, y: Axis, remark: str = "") -> None:
        self.x, self.y, self.remark = x, y, remark
        self._y_ticks = y.ticks(6)
        self._left = 26 + _LETTER * max([3, *map(len, self._y_ticks.labels)])
        self._width, self._height = WIDTH - self._left - _RIGHT, HEIGHT - _TOP - _BOTTOM
        self._clouds: list[str] = []
        self._curves: list[str] = []  # cut off at the frame
        self._dots: list[str] = []

    def line(self, xs: ArrayLike, ys: ArrayLike, kind: str) -> None:
        self._curves.append(_path("".join(f"M{_pairs(run)}" for run in _runs(self._place(xs, ys))), f"line {kind}"))

    def band(self, xs: ArrayLike, lows: ArrayLike, highs: ArrayLike, kind: str) -> None:
        runs = _runs(np.hstack([self._place(xs, lows), self._place(xs, highs)]))
        self._curves.append(_path("".join(f"M{_pairs(run[:, :2])} {_pairs(run[::-1, 2:])}Z" for run in runs), kind))

    def bars(self, xs: Floats, ys: Floats, errors: Floats) -> None:
        """An error bar for each error that is a number."""
        self.line(xs.repeat(3), np.column_stack([ys - errors, ys + errors, ys * np.nan]).ravel(), "guide")

    def upright(self, x: float, kind: str) -> None:
        self.line([x, x], [self.y.low, self.y.high], kind)

    def dots(self, xs: ArrayLike, ys: ArrayLike, kind: str, tips: Iterable[str]) -> None:
        """A dot that is off the scale becomes an arrow at the edge."""
        exact = self._place(xs, ys)
        spots = exact.clip(0, [self._width, self._height])
        defined: Flags = np.isfinite(exact.sum(axis=1))
        directions = np.sign(exact - spots)[:, 1]
        for (x, y), beyond, tip in compress(zip(spots.tolist(), directions, tips, strict=True), defined.tolist()):
            tag, shape = "circle", f'cx="{x:.1f}" cy="{y:.1f}" r="{3.2 if len(spots) < 100 else 2.4}"'
            if beyond:
                tag, shape = "path", f'd="M{x:.1f} {y:.1f}l4.5 {-8 * beyond:.0f}h-9z"'
            self._dots.append(f'<{tag} class="dot {kind}" {shape}>{_TIP.format(tip)}</{tag}>')

    def cloud(self, xs: ArrayLike, ys: ArrayLike, kind: str) -> None:
        """One dot for each occupied cell, darker where more fall in it. Unlike a sample, this keeps every outlier."""
        spots = self._place(xs, ys).clip(0, [self._width, self._height])
        columns, rows = np.rint(spots[np.isfinite(spots.sum(axis=1))] / _CELL).astype(int).T
        counts = np.bincount(columns * HEIGHT + rows)
        cells = np.flatnonzero(counts)
        shades = np.searchsorted(_SHADES, counts[cells] / counts.max(initial=4), "right")
        for shade in np.unique(shades):
            corners = _CELL * np.column_stack(np.divmod(cells[shades == shade], HEIGHT))
            outline = "".join(f"M{x} {y}h0" for x, y in corners.tolist())
            self._clouds.append(_path(outline, f"cloud {kind} shade{shade}"))

    def __html__(self) -> str:
        x_ticks = self._x_ticks()
        across = self._width * self.x.share(x_ticks.values)
        down = self._height * (1 - self.y.share(self._y_ticks.values))
        grid = [f"M{x:.1f} 0V{self._height}" for x in across] + [f"M0 {y:.1f}H{self._width:.1f}" for y in down]
        size = f'width="{self._width:.1f}" height="{self._height}"'
        description = f"{self._y_ticks.title} against {x_ticks.title}"
        parts = [
            Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">').format(WIDTH, HEIGHT, description),
            f'<g transform="translate({self._left:.1f} {_TOP})">{_path("".join(grid), "grid")}',
            *self._clouds,
            f'<svg {size}>{"".join(self._curves)}</svg><rect class="frame" {size}/>',
            *self._dots,
            *(_text(label, "tick", x, self._height + 15) for x, label in zip(across, x_ticks.labels, strict=True)),
            *(_text(label, "tick end", -5, y + 4) for y, label in zip(down, self._y_ticks.labels, strict=True)),
            _text(_shortened(x_ticks.title), "title", self._width / 2, self._height + 33),
            '<g transform="rotate(-90)">',
            _text(_shortened(self._y_ticks.title), "title", -self._height / 2, 12 - self._left),
            "</g></g></svg>",
        ]
        return "".join(parts)

    def _x_ticks(self) -> Ticks:
        """As many as have room for their labels."""
        for most in range(7, 1, -1):
            ticks = self.x.ticks(most)
            if _LETTER * sum(len(label) + 2 for label in ticks.labels) < self._width:
                break
        return ticks

    def _place(self, xs: ArrayLike, ys: ArrayLike) -> Floats:
        return np.column_stack([self._width * self.x.share(xs), self._height * (1 - self.y.share(ys))])


def _runs(points: Floats) -> list[Floats]:
    """The stretches in which a curve is defined."""
    defined = np.isfinite(points).all(axis=1)
    pieces = np.split(points, np.flatnonzero(np.diff(defined)) + 1)
    return [piece for piece in pieces if len(piece) and np.isfinite(piece).all()]


def _pairs(points: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist())


def _path(outline: str, kind: str) -> str:
    return f'<path class="{kind}" d="{outline}"/>'


def _text(words: str, kind: str, x: float, y: float) -> str:
    return Markup('<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>').format(kind, x, y, words)


def _shortened(title: str) -> str:
    half = _LONGEST_TITLE // 2
    return title if len(title) <= _LONGEST_TITLE else f"{title[: half - 1]}…{title[-half:]}"
