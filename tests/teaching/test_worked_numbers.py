"""The numbers that each kind of worked solution prints, against mpmath."""

import re
from random import Random

import mpmath
import pytest
from mpmath import matrix
from pytest import approx

from refpca.reporting.blocks import TableBlock
from refpca.teaching.explain import explain
from refpca.teaching.notation import Formula

NUMBER = r"-?\d[\d.]*(?:e[-+]\d+)?"
each_seed = pytest.mark.parametrize("seed", range(3))


@pytest.fixture(autouse=True)
def working_precision():
    with mpmath.workdps(40):
        yield


class PrintedValues:
    """The values in a document's formulas, by the text before their first equals sign."""

    def __init__(self, document):
        self.values = {}
        self.tables = [block for block in document.blocks if isinstance(block, TableBlock)]
        for block in document.blocks:
            if isinstance(block, Formula):
                for equation in block.render_text().split(",  "):
                    name, *_, value = equation.split(" = ")
                    rows = [list(map(float, re.findall(NUMBER, x))) for x in value.splitlines()]
                    self.values.setdefault(name.strip(), []).append(rows)

    def check_value(self, name, expected, occurrence=0):
        """Compare a number, a list or a matrix with the six digits that are printed."""
        if not isinstance(expected, matrix):
            expected = matrix([expected if isinstance(expected, list) else [expected]])
        expected_rows = [approx(list(map(float, x)), 6e-6, 1e-12) for x in expected.tolist()]
        assert self.values[name][occurrence] == expected_rows, name

    def check_shares(self, values):
        rows = self.tables[-1].rows if self.tables[-1].header[0] == "k" else self.tables[0].rows
        assert len(rows) == len(values)
        for k, (_, value, share, cumulative) in enumerate(rows):
            assert float(value) == approx(float(values[k]), 6e-7, 1e-12)
            for text, part in (share, values[k]), (cumulative, sum(values[: k + 1])):
                assert float(text[:-1]) == approx(float(100 * part / sum(values)), abs=0.00501)


def generate_rows(row_count, column_count, seed):
    generator = Random(seed)
    return [[generator.randint(-99, 99) / 8 for _ in range(column_count)] for _ in range(row_count)]


def normalize_signs(vectors):
    return matrix([[x * mpmath.sign(max(v, key=abs)) for x in v] for v in vectors.tolist()])


def solve_eigenproblem(a):
    values, vectors = mpmath.eigsy(a)
    return list(values)[::-1], normalize_signs(matrix(vectors.T.tolist()[::-1]))


def check_svd(printed, a, diagonal_name):
    """Check U, the diagonal, V and their product. Return the singular values and Vᵀ."""
    _, s, vt = mpmath.svd_r(a)
    vt = normalize_signs(vt)
    printed.check_value("U", a * vt.T * mpmath.diag(s) ** -1)
    printed.check_value(diagonal_name, mpmath.diag(s))
    printed.check_value("V", vt.T)
    printed.check_value(f"U {diagonal_name} Vᵀ", a)
    return list(s), vt


def check_jacobi_rotations(printed, a):
    for index, (p, q) in enumerate([(0, 1), (0, 2), (0, 3)]):
        difference = mpmath.chop(a[p, p] - a[q, q])  # It is 0 in a correlation matrix.
        ratio = 2 * a[p, q] / difference if difference else a[p, q] * mpmath.inf
        angle = mpmath.atan(ratio) / 2
        scalars = {"a": a[p, p], "b": a[p, q], "d": a[q, q], "θ": mpmath.degrees(angle)}
        for name, value in scalars.items():
            printed.check_value(name, value, index)
        rotation = make_rotation(a.rows, p, q, angle)
        a = rotation * a * rotation.T
        printed.check_value(f"R{index + 1}", rotation)
        printed.check_value(f"A{index + 1}", a)


def make_rotation(order, p, q, angle):
    rotation = mpmath.eye(order)
    rotation[p, p] = rotation[q, q] = mpmath.cos(angle)
    rotation[p, q], rotation[q, p] = mpmath.sin(angle), -mpmath.sin(angle)
    return rotation


def check_varimax_step(printed, factors, p, q, occurrence):
    """Check one step, with the angle from a search of the criterion. Return its rotation."""

    def compute_criterion(angle):
        rows = (make_rotation(factors.rows, p, q, angle) * factors).tolist()
        return sum(n * sum(x**4 for x in row) - sum(x**2 for x in row) ** 2 for row in rows)

    n = factors.cols
    start = max(mpmath.linspace(-mpmath.pi / 4, mpmath.pi / 4, 31), key=compute_criterion)
    bracket = start - 0.06, start + 0.06
    angle = mpmath.findroot(lambda x: mpmath.diff(compute_criterion, x), bracket, solver="anderson")
    angle = mpmath.atan2(mpmath.sin(4 * angle), mpmath.cos(4 * angle)) / 4
    rotation = make_rotation(factors.rows, p, q, angle)
    s, t = factors.tolist()[p], factors.tolist()[q]
    w = [mpmath.mpc(x, y) ** 2 for x, y in zip(s, t)]  # u + i v
    squares = sum(z * z for z in w)
    terms = n * squares - sum(w) ** 2  # x + i y
    expected_values = {
        "s": s,
        "t": t,
        "u": [z.real for z in w],
        "v": [z.imag for z in w],
        "∑ u": sum(w).real,
        "∑ v": sum(w).imag,
        "∑ u v": squares.imag / 2,
        "∑ (u² - v²)": squares.real,
        "x": terms.real,
        "y": terms.imag,
        "s'": (rotation * factors)[p, :],
        "t'": (rotation * factors)[q, :],
    }
    for name, expected in expected_values.items():
        printed.check_value(name, expected, occurrence)
    printed.check_value("θ", mpmath.degrees(angle), occurrence)
    return rotation


def compute_squared_norm(a):
    return mpmath.mnorm(a, "f") ** 2


@pytest.mark.parametrize("solver", ["charpoly", "jacobi", "svd"])
@pytest.mark.parametrize(
    "scale, center, ddof, k", [(False, True, 1, 1), (True, True, 0, 2), (True, False, 1, 3)]
)
def test_pca_of_a_table(solver, scale, center, ddof, k):
    rows = generate_rows(7, 4, seed=k)
    printed = PrintedValues(
        explain(rows, solver, n_components=k, scale=scale, center=center, ddof=ddof)
    )
    means = mpmath.ones(7) * matrix(rows) * int(center) / 7
    z, divisor = matrix(rows) - means, 7 - ddof
    deviations = [mpmath.norm(z[:, j]) / mpmath.sqrt(divisor) if scale else 1 for j in range(4)]
    z *= mpmath.diag(deviations) ** -1
    covariance = z.T * z / divisor
    variances, g = solve_eigenproblem(covariance)
    printed.check_value("μ", means[0, :])
    printed.check_value("Z", z)
    if scale:
        printed.check_value("σ", deviations)
    if solver == "svd":
        check_svd(printed, z, "S")
        printed.check_value(f"Yᵀ Y / {divisor}", mpmath.diag(variances))
        assert "Σ" not in printed.values
    else:
        printed.check_value("Σ", covariance)
        printed.check_value("G Σ Gᵀ", mpmath.diag(variances))
    if solver == "jacobi":
        check_jacobi_rotations(printed, covariance)
    if solver == "charpoly":
        for index, value in enumerate(variances):
            printed.check_value(f"λ{index + 1}", value)
            printed.check_value(f"Σ - λ{index + 1} I", covariance - value * mpmath.eye(4))
            printed.check_value(f"v{index + 1}", g[index, :])
    else:
        printed.check_value("λ", variances)
    g = g[:k, :]
    printed.check_value("G", g)
    printed.check_value("Y", z * g.T)
    printed.check_shares(variances)
    printed.check_value("Zₖ", z * g.T * g)
    printed.check_value("Xₖ", z * g.T * g * mpmath.diag(deviations) + means)
    printed.check_value("‖Z - Zₖ‖²", divisor * sum(variances[k:]))


@pytest.mark.parametrize("solver", ["charpoly", "jacobi"])
@pytest.mark.parametrize("scale", [False, True])
def test_pca_of_a_covariance_matrix(solver, scale):
    x = matrix(generate_rows(7, 4, seed=5))
    a = x.T * x
    rows = [list(map(float, row)) for row in a.tolist()]
    printed = PrintedValues(explain(rows, solver, covariance=True, n_components=2, scale=scale))
    if scale:
        inverse_deviations = mpmath.diag([a[j, j] ** -0.5 for j in range(4)])
        a = inverse_deviations * a * inverse_deviations
    variances, g = solve_eigenproblem(a)
    loadings = (mpmath.diag(list(map(mpmath.sqrt, variances))) * g)[:2, :]
    if solver == "jacobi":
        check_jacobi_rotations(printed, a)
    printed.check_value("Σ", a, occurrence=-1)
    printed.check_value("G", g[:2, :])
    printed.check_value("L", loadings)
    printed.check_shares(variances)
    printed.check_value("Σₖ", loadings.T * loadings)
    printed.check_value("‖Σ - Σₖ‖²", sum(value**2 for value in variances[2:]))


@each_seed
@pytest.mark.parametrize("k", [2, 3])
def test_varimax_of_loadings(k, seed):
    rows = generate_rows(8, 5, seed)
    printed = PrintedValues(explain(rows, n_components=k, center=False, ddof=0, varimax=True))
    variances, g = solve_eigenproblem(matrix(rows).T * matrix(rows) / 8)
    loadings = (mpmath.diag(list(map(mpmath.sqrt, variances))) * g)[:k, :]
    printed.check_value("L", loadings)
    factors = loadings * mpmath.diag([1 / mpmath.norm(loadings[:, j]) for j in range(5)])
    for index, pair in enumerate([(0, 1)] if k == 2 else [(0, 1), (0, 2), (1, 2)]):
        rotation = check_varimax_step(printed, factors, *pair, index)
        factors = rotation * factors
    if k == 2:
        printed.check_value("R", rotation)
        printed.check_value("R L", rotation * loadings)


@each_seed
@pytest.mark.parametrize("transform", [None, [[2, 1], [-3, 0.5]]])
def test_factors(transform, seed):
    samples = matrix(rows := generate_rows(6, 4, seed))
    printed = PrintedValues(explain(rows, analysis="factors", n_components=2, transform=transform))
    singular_values, vt = check_svd(printed, samples, "Λ")
    printed.check_shares([s**2 for s in singular_values])
    factors = vt[:2, :]
    printed.check_value("F", factors)
    printed.check_value("C", samples * factors.T)
    t = matrix(transform) if transform else check_varimax_step(printed, factors, 0, 1, 0)
    printed.check_value("T", t)
    printed.check_value("F'", t * factors)
    printed.check_value("C'", samples * factors.T * t**-1)
    printed.check_value("Sₖ", samples * factors.T * factors)
    printed.check_value("‖S - Sₖ‖²", sum(s**2 for s in singular_values[2:]))


@each_seed
def test_eofs(seed):
    samples = matrix(rows := generate_rows(4, 6, seed))
    images = [[row[:3], row[3:]] for row in rows]
    printed = PrintedValues(explain(images, analysis="eof", n_components=2))
    printed.check_value("S", samples)
    singular_values, vt = check_svd(printed, samples, "Λ")
    printed.check_shares([s**2 for s in singular_values])
    factors = vt[:2, :]
    approximation = samples * factors.T * factors
    printed.check_value("F", factors)
    printed.check_value("C", samples * factors.T)
    printed.check_value("Sₖ", approximation)
    for symbol, a in ("D", samples), ("P", factors), ("E", approximation):
        for number, row in enumerate(a.tolist()[:3], 1):
            printed.check_value(f"{symbol}{number}", matrix([row[:3], row[3:]]))
    printed.check_value("‖S - Sₖ‖²", compute_squared_norm(samples - approximation))


@pytest.mark.parametrize("sign", [1, -1])
def test_jacobi_angle_of_equal_variances(sign):
    printed = PrintedValues(explain([[2, sign], [sign, 2]], "jacobi", covariance=True))
    printed.check_value("θ", 45 * sign)
    printed.check_value("A1", mpmath.diag([3, 1]))


def test_reconstruction_keeps_a_column_in_much_smaller_units():
    rows = [[1e10, 3e-10], [-1e10, 1e-10], [2e10, -4e-10], [-2e10, 0]]
    printed = PrintedValues(explain(rows, "jacobi", n_components=2))
    assert [row[1] / 1e-10 for row in printed.values["Xₖ"][0][:3]] == approx([3, 1, -4])
