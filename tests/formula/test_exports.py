import csv
import ctypes
import math
import re
import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
import sympy

from lawseeker.formula import operators as op
from lawseeker.formula.exports import export_all
from lawseeker.formula.exports.c import c_source
from lawseeker.formula.exports.latex import latex_source, latex_symbols, to_latex
from lawseeker.formula.exports.matlab import matlab_source
from lawseeker.formula.exports.numpy import numpy_source
from lawseeker.formula.exports.spreadsheet import spreadsheet_source
from lawseeker.formula.exports.sympy import sympy_source, to_sympy
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.formula.tree import apply, constant, number, variable

AWKWARD = (
    "E I gamma µ μ mu int int_ np sympy A1 pi end pow _x __debug__ M_PI NAN lambda exp x1 x_1 température ΔT linux "
    "abs erf sinh min choose math y1 varargin a__b i float"
)
NAMES = [*AWKWARD.split(), "n" * 70, "n" * 71]
POINTS = np.random.default_rng(0).uniform(0.2, 0.9, (3, len(NAMES)))
TRAPS = [
    *("-x**2", "(-x)**2", "-x**2*y", "x**y**2", "(x**y)**3", "x**-y**2", "2**-x*y", "(-2)**3*x", "1/2*x", "x**(1/3)"),
    *("x - (y - x)", "x - -2*y", "x/(y*x)", "x/(y/x)", "-(x + y)", "x - -(x + y)", "x*-y", "pi*x", "1e-7*x + 2e22*y"),
    *(
        "x**0.5",
        "2e-7**x",
        "3.5",
        "x",
        *(f"{name}(x)" for name, code in op.FUNCTIONS.items() if code not in op.PIECEWISE),
    ),
    *(
        "min(x, y)",
        "-max(0.5, x - y)**2",
        "2*(x if x < y else -y) + 1",
        "log(x - 0.5) if x > 0.5 else 1 if y < 0.6 else 2",
    ),
]


def random_tree(rng, depth):
    if depth == 0:
        leaves = [variable(rng.integers(len(NAMES))), constant(rng.normal()), number(rng.choice([-1, 2, 0.5, math.pi]))]
        return leaves[rng.choice(3, p=[0.6, 0.2, 0.2])]
    if rng.random() < 0.7:
        children = (random_tree(rng, rng.integers(depth)), random_tree(rng, depth - 1))
        return apply(int(rng.integers(op.ADD, op.POWER + 1)), *children[:: rng.choice([1, -1])])
    return apply(int(rng.integers(op.SQUARE, op.ABS + 1)), random_tree(rng, depth - 1))


def is_tame(tree):
    """Defined and moderate in every part, so that languages can differ only by rounding."""
    parts = np.array([Formula.from_tree(node).evaluate(POINTS) for node in tree.postfix()])
    return ((np.abs(parts) < 100) & (np.abs(parts) > 1e-3)).all()


@pytest.fixture(scope="module")
def formulas():
    rng = np.random.default_rng(1)
    terms = [f"{column + 1}*{name}" for column, name in enumerate(NAMES)]
    every_name = [parse("+".join(terms[first::2]), NAMES) for first in (0, 1)]
    trees = filter(is_tame, (random_tree(rng, 4) for _ in range(120)))
    return [*every_name, *(parse(text, ["x", "y"]) for text in TRAPS), *map(Formula.from_tree, trees)]


def assert_same_values(formulas, results):
    assert len(formulas) > 80
    for formula, values in zip(formulas, results, strict=True):
        np.testing.assert_allclose(values, formula.evaluate(POINTS), rtol=1e-11, err_msg=to_latex(formula, NAMES))


def run(tool, *arguments, folder):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    done = subprocess.run([tool, *arguments], cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def defined(source, name):
    exec(source, scope := {})
    return scope[name]


def test_numpy_computes_the_same_values(formulas):
    functions = (defined(numpy_source(formula, NAMES, "np"), "predict_np") for formula in formulas)
    assert_same_values(formulas, (function(*POINTS.T.tolist()) for function in functions))


@pytest.mark.parametrize("build", [to_sympy, lambda *both: defined(sympy_source(*both, "S"), "S")])
def test_sympy_computes_the_same_values(formulas, build):
    points = [dict(zip(map(sympy.Symbol, NAMES), map(sympy.Float, point), strict=True)) for point in POINTS]
    expressions = (build(formula, NAMES) for formula in formulas)
    assert_same_values(formulas, ([float(each.xreplace(point)) for point in points] for each in expressions))


def test_sympy_keeps_the_form_exact():
    x = sympy.Symbol("E")
    assert to_sympy(parse("pi*E**1.5/3", ["E"]), ["E"]) == sympy.pi * x ** sympy.Rational(3, 2) / 3


def test_c_computes_the_same_values(formulas, tmp_path):
    sources = (c_source(formula, NAMES, f"y{index}") for index, formula in enumerate(formulas))
    (tmp_path / "laws.c").write_text("#include <complex.h>\n" + "".join(sources))
    run("gcc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "laws.c", "-o", "laws.so", "-lm", folder=tmp_path)
    library = ctypes.CDLL(str(tmp_path / "laws.so"))
    signature = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_double] * len(NAMES))
    functions = (signature((f"predict_y{index}", library)) for index in range(len(formulas)))
    assert_same_values(formulas, ([function(*point) for point in POINTS] for function in functions))


def test_matlab_computes_the_same_values_in_octave(formulas, tmp_path):
    script = [f"columns = {{{', '.join(str(column) for column in POINTS.T.tolist())}}};"]
    for index, formula in enumerate(formulas):
        (tmp_path / f"predict_y{index}.m").write_text(matlab_source(formula, NAMES, f"y{index}"))
        script.append(rf"printf('%.17g ', predict_y{index}(columns{{:}})); printf('\n');")
    (tmp_path / "laws.m").write_text("\n".join(script))
    printed = run("octave-cli", "--norc", "--no-history", "laws.m", folder=tmp_path)
    assert_same_values(formulas, (np.array(line.split(), float).squeeze() for line in printed.splitlines()))


def test_spreadsheet_computes_the_same_values_in_gnumeric(formulas, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(NAMES)
    cells = [spreadsheet_source(formula, NAMES, "y") for formula in formulas]
    for row, point in enumerate(POINTS.tolist(), 2):
        book.active.append([*point, *(re.sub(r"(?<=[A-Z])2", str(row), cell) for cell in cells)])
    book.save(tmp_path / "laws.xlsx")
    run("ssconvert", "--recalc", "laws.xlsx", "laws.csv", folder=tmp_path)
    _, *rows = csv.reader((tmp_path / "laws.csv").read_text(errors="replace").splitlines())
    assert_same_values(formulas, np.array(rows, float).T[len(NAMES) :])


def test_latex_typesets_with_no_package(formulas, tmp_path):
    lines = "\n\n".join(f"${latex_source(formula, NAMES, 'rate (%)')}$" for formula in formulas)
    (tmp_path / "laws.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{lines}\end{{document}}", "utf-8")
    assert "Output written" in run("latex", "-halt-on-error", "laws.tex", folder=tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.4e7*exp(-6250/x)", r"2.4 \times 10^{7} \, \exp\left(-\frac{6250}{x}\right)"),
        ("x*2*(1/y)", r"x \cdot 2 \cdot \frac{1}{y}"),
        ("(x/y)**2 + -3*(x - y)", r"\left(\frac{x}{y}\right)^{2} - 3 \, \left(x - y\right)"),
        ("(-x)**(y + 1)", r"\left(-x\right)^{y + 1}"),
        ("erf(abs(x - y))", r"\mathrm{erf}\left(\left|x - y\right|\right)"),
        ("sqrt(pi*log(x))", r"\sqrt{\pi \, \ln\left(x\right)}"),
    ],
)
def test_latex_reads_as_mathematics(text, expected):
    assert to_latex(parse(text, ["x", "y"]), ["x", "y"]) == expected


def test_latex_has_the_digits_that_the_formula_has():
    formula = parse("a*x**2 + b/x", ["x"], free_constants=True).with_constants([3.70123, -0.418765])
    assert to_latex(formula.rounded([2, 0, 0, 0, 0, 3, 0, 0, 0]), ["x"]) == r"3.7 \, x^{2} - \frac{0.419}{x}"
    assert latex_source(formula, ["x"], "y") == r"y = 3.70123 \, x^{2} - \frac{0.418765}{x}"


def test_latex_symbols_are_conventional_and_distinct():
    expected = [r"\theta_{0}", r"\mu", r"T_{\mathrm{in}}", r"{\Delta T}", r"\mathit{x1}", r"\mathit{x\_1}"]
    assert latex_symbols(["theta0", "µ", "T_in", "ΔT", "x1", "x_1"]) == expected


def test_an_output_may_share_a_name_with_a_variable():
    sources = export_all(parse("2*x", ["x"]), ["x"], "x")
    assert defined(sources["sympy"], "x_") == 2 * sympy.Symbol("x")
    assert sources["matlab"].startswith("function x_ = predict_x(x)")


def test_exporting_does_not_import_sympy():
    code = "import sys, lawseeker.formula.exports; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
