import ast
import hashlib
import json
import math
import pickle
import random
import subprocess
import sys
from decimal import Context, Decimal
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refpca import oracle
from refpca import verify_certificate as checker
from refpca.oracle.generators import make_wilkinson_matrix
from refpca.proof import certificates
from refpca.verify_certificate import round_signed_root, verify_certificate

MAX_FLOAT = sys.float_info.max
GOLDEN = [[1, 1], [1, 0]]


def make_low_rank_matrix(order, rank):
    """Return X Xᵀ for random integers that are too long for short null vectors."""
    generator = random.Random(order)
    x = [[generator.randrange(-(2**60), 2**60) for _ in range(rank)] for _ in range(order)]
    return [[math.sumprod(u, v) for v in x] for u in x]


def make_rotated_matrix(first, second):
    """Return a matrix with these eigenvalues, whose eigenvectors are (3, 4) / 5 and (-4, 3) / 5."""
    first, second = Fraction(first) / 25, Fraction(second) / 25
    coupling = 12 * (first - second)
    return [[9 * first + 16 * second, coupling], [coupling, 16 * first + 9 * second]]


SYMMETRIC_MATRICES = {
    "order 1": [[-0.1]],
    "zero": [[0, 0], [0, 0]],
    "diagonal": [[3, 0, 0], [0, -0.5, 0], [0, 0, 3]],
    "irrational": GOLDEN,
    "exact zeros": [[1] * 5] * 5,
    "long null vectors": make_low_rank_matrix(7, 4),
    "repeated rational": [[2, 1, 1], [1, 2, 1], [1, 1, 2]],
    "repeated irrational": [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 1, 0]],
    "nearly repeated": make_wilkinson_matrix(12),
    "equal after rounding": [[1, 1e-200], [1e-200, 1]],
    "tie downward": [[1, 2**-53], [2**-53, 1]],
    "tie upward": make_rotated_matrix(1 + Fraction(3, 2**53), -1 - Fraction(3, 2**53)),
    "near a tie": make_rotated_matrix(1 + Fraction(1, 2**53) + Fraction(1, 2**500), 0),
    "decimal ties": make_rotated_matrix("9.5", "0.25"),
    "subnormal": [[5e-324, 5e-324], [5e-324, 0.0]],
    "tie with zero": make_rotated_matrix(Fraction(1, 2**1075), Fraction(-3, 2**1075)),
    "underflow": make_rotated_matrix(Fraction(1, 2**1200), Fraction(-1, 2**1300)),
    "huge": [[MAX_FLOAT, 1.0], [1.0, -1e308]],
    "graded": [[1e300, 1.0], [1.0, 3e-300]],
    "decimal entries": [[Decimal("2.96"), Decimal("1.68")], [Decimal("1.68"), Decimal("1.04")]],
    "nearly symmetric": [[1.0, 0.1], [math.nextafter(0.1, 1), 2.0]],
    "complex": [[1, 0.1 + 2j, 3j], [0.1 - 2j, -1, 0.5], [-3j, 0.5, 7]],
    "complex singular": [[1, -2j], [2j, 4]],
    "complex tie": [[1, 2**-53 * 1j], [-(2**-53) * 1j, 1]],
    "complex with a Fraction": [[Fraction(1, 3), 1j], [-1j, 0]],
}
RECTANGULAR_MATRICES = {
    "tall": [[1, 2], [3, 4], [5, 6.5]],
    "wide": [[1, 2, 3], [4, 5, 6.5]],
    "tall of rank 1": [[3, 3], [4, 4], [1, 1]],
    "wide of rank 1": [[3, 4, 1], [6, 8, 2]],
    "column": [[3], [4]],
    "complex tall": [[1j, 2], [3, 4 - 1j], [5, 6.5j]],
    "complex wide of rank 1": [[1, 1j, 2], [1j, -1, 2j]],
}


def export_certificate(result):
    return json.loads(json.dumps(result.get_certificate(), allow_nan=False))


def list_neighbors(value, digits):
    if digits is None:
        return [math.nextafter(value, -math.inf), math.nextafter(value, math.inf)]
    context = Context(prec=digits, Emin=-5000)
    return [str(context.next_minus(value)), str(context.next_plus(value))]


def check_certificate(result, values, digits=None):
    """Require that the values are accepted, and that each change of one ulp is rejected."""
    certificate = export_certificate(result)
    assert certificate["values"] == (list(map(str, values)) if digits else values)
    assert json.dumps(certificate["values"]) in verify_certificate(certificate)
    for index, value in enumerate(values):
        for neighbor in list_neighbors(value, digits):
            changed_values = certificate["values"].copy()
            changed_values[index] = neighbor
            with pytest.raises(ValueError, match=rf"values\[{index}\]"):
                verify_certificate(certificate | {"values": changed_values})


@pytest.mark.parametrize("digits", [None, 1, 30])
@pytest.mark.parametrize("name", SYMMETRIC_MATRICES)
def test_eigenvalues_are_certified(name, digits):
    result = oracle.eigen(SYMMETRIC_MATRICES[name], digits)
    check_certificate(result, result.values, digits)


@pytest.mark.parametrize("digits", [None, 1, 30])
@pytest.mark.parametrize("name", SYMMETRIC_MATRICES | RECTANGULAR_MATRICES)
def test_singular_values_are_certified(name, digits):
    a = (SYMMETRIC_MATRICES | RECTANGULAR_MATRICES)[name]
    result = oracle.svd(a, full=digits is None, digits=digits)
    check_certificate(result, result.s, digits)


@given(st.lists(st.lists(st.integers(-1, 1), min_size=4, max_size=4), min_size=1, max_size=6))
def test_small_integer_matrices_are_certified(a):
    result = oracle.svd(a)
    check_certificate(result, result.s)


def test_numbers_past_the_digit_limit_of_int_are_certified():
    result = oracle.eigen([[10**4400, 10**4400], [10**4400, 0]], digits=2000)
    verify_certificate(export_certificate(result))


def test_certificate_is_built_on_request_from_the_original_input(monkeypatch):
    a = [[1, 1], [1, 1]]
    with monkeypatch.context() as patch:
        patch.delattr(certificates, "_find_exact_eigenvectors")
        result = oracle.eigen(a)
    a[0][0] = 7
    certificate = pickle.loads(pickle.dumps(result)).get_certificate()
    assert certificate["matrix"] == [[1, 1], [1, 1]]
    assert certificate["intervals"][1]["low"] == certificate["intervals"][1]["high"] == "0"


@given(st.fractions(), st.integers(-1130, 900))
def test_rounding_to_a_double_matches_float(x, exponent):
    x = x * Fraction(2) ** exponent
    if abs(x) < MAX_FLOAT:
        assert round_signed_root(x * abs(x), None) == float(x)


@given(st.integers(-(10**6), 10**6), st.integers(-40, 40), st.integers(1, 6))
def test_rounding_to_digits_matches_decimal(coefficient, exponent, digits):
    x = Decimal(5 * coefficient).scaleb(exponent)  # Many of these are ties.
    assert round_signed_root(Fraction(x) * abs(Fraction(x)), digits) == Context(digits).plus(x)


@given(st.floats(0, MAX_FLOAT))
def test_rounding_of_a_root_matches_mpmath(x):
    with mpmath.workprec(53):
        assert round_signed_root(Fraction(x), None) == float(mpmath.sqrt(x))


def make_certificate(matrix, values, *intervals):
    """Return an eigenvalue certificate with intervals given as (low, high, integer vectors)."""
    intervals = [
        {"low": low, "high": high, "vectors": [list(map(hex, x)) for x in vectors]}
        for low, high, vectors in intervals
    ]
    changes = {"matrix": matrix, "values": values, "intervals": intervals}
    return export_certificate(oracle.eigen([[1]])) | changes


@pytest.mark.parametrize(
    ("values", "intervals", "reason"),
    [
        ([2, 2], [(2, 2, [[1, 0], [1, 0]])], "independent"),
        ([2, 2], [(2, 2, [[1, 0], [-3, 0]])], "independent"),
        ([2, 2], [(2, 2, [[1, 0], [0, 0]])], "independent"),
        ([2, 2], [(2, 2, [[1, 0], [0, 1]])], "residual"),
        ([2, 2], [(2, 2, [[1, 0]]), (2, 2, [[1, 0]])], "disjoint"),
        ([1, 2], [(1, 1, [[0, 1]]), (2, 2, [[1, 0]])], "descending"),
        ([2, 0], [(2, 2, [[1, 0]]), (0, 0, [[0, 0]])], "independent"),
        ([2, 0], [(2, 2, [[1, 0]]), (0, 0, [[0, 1]])], "residual"),
        ([2, 1], [(2, 2, [[1, 0]]), (1, 1, [[0]])], "2 hex integers"),
        ([2, 1], [(2, 2, [[1, 0]]), (1.5, 0.5, [[0, 1]])], "low <= high"),
        ([2, 0.5], [(2, 2, [[1, 0]]), (0.5, 1.5, [[0, 1]])], "rounding"),
        ([2, 1.5], [(2, 2, [[1, 0]]), (0.5, 1.5, [[0, 1]])], "rounding"),
        ([2], [(2, 2, [[1, 0]])], "2 vectors in all"),
        ([2], [(2, 2, [[1, 0]]), (1, 1, [[0, 1]])], "each value"),
    ],
)
def test_false_proofs_are_rejected(values, intervals, reason):
    a = [[2, 0], [0, 1]]
    verify_certificate(make_certificate(a, [2, 1], (2, 2, [[1, 0]]), (1, 1, [[0, 1]])))
    with pytest.raises(ValueError, match=reason):
        verify_certificate(make_certificate(a, values, *intervals))


def test_eigenvalues_of_a_rectangular_matrix_are_rejected():
    with pytest.raises(ValueError, match="square"):
        verify_certificate(make_certificate([[2, 5]], [2], (2, 2, [[1]])))


def test_value_beyond_the_range_of_doubles_is_rejected():
    value = 2**1024
    with pytest.raises(ValueError, match="overflows"):
        verify_certificate(make_certificate([[value]], [value], (value, value, [[1]])))


def test_residual_bound_is_sharp():
    def make_interval_certificate(low):
        return make_certificate([[1]], ["1"], (low, "1.2", [[7]])) | {"digits": 1}

    verify_certificate(make_interval_certificate("1"))
    with pytest.raises(ValueError, match="residual"):
        verify_certificate(make_interval_certificate("1.00000000000000000000000001"))


@pytest.mark.parametrize("solve", [oracle.eigen, oracle.svd])
def test_one_ulp_change_of_the_matrix_is_rejected(solve):
    certificate = export_certificate(solve(GOLDEN))
    certificate["matrix"][0][1] = math.nextafter(1, 2)
    with pytest.raises(ValueError, match="residual"):
        verify_certificate(certificate)


def list_nodes(node):
    """Return (container, key) for everything inside a JSON value."""
    if not isinstance(node, dict | list):
        return []
    keys = list(node) if isinstance(node, dict) else range(len(node))
    return [pair for key in keys for pair in [(node, key), *list_nodes(node[key])]]


def test_each_missing_or_malformed_part_is_rejected():
    text = json.dumps(oracle.eigen(GOLDEN, digits=20).get_certificate())
    replacements = [None, True, math.nan, math.inf, -7, "", "x", "1/0", "1E+9999999", [], [[]], {}]
    for index in range(len(list_nodes(json.loads(text)))):
        for replacement in [*replacements, "delete"]:
            certificate = json.loads(text)
            container, key = list_nodes(certificate)[index]
            container[key] = replacement
            if replacement == "delete":
                del container[key]
            with pytest.raises(ValueError, match=r"\w"):
                verify_certificate(certificate)


def test_unverified_keys_and_floats_with_digits_are_rejected():
    certificate = export_certificate(oracle.eigen([[0.1]], digits=60))
    with pytest.raises(ValueError, match="multiplicities"):
        verify_certificate(certificate | {"multiplicities": [1]})
    with pytest.raises(ValueError, match="strings"):
        verify_certificate(certificate | {"values": [0.1]})


def test_claim_identifies_a_large_matrix_by_its_hash():
    a = [[1 / (i + j + 1) for j in range(6)] for i in range(9)]
    claim = verify_certificate(export_certificate(oracle.svd(a)))
    assert "9 x 6 real" in claim
    assert hashlib.sha256(json.dumps(a).encode()).hexdigest() in claim


VALID_TEXT = json.dumps(make_certificate([[2]], [2.0], (2, 2, [[1]])))


@pytest.mark.parametrize(
    ("content", "status", "expected"),
    [
        (VALID_TEXT.encode(), 0, "VERIFIED\nA is the 1 x 1 real matrix [[2]]"),
        (VALID_TEXT.encode("utf-16"), 0, "VERIFIED"),
        (VALID_TEXT.replace("[2.0]", "[2.5]").encode(), 1, "REJECTED: values[0]"),
        (VALID_TEXT.replace("{", '{"values": [3], ', 1).encode(), 1, "duplicate key"),
        (VALID_TEXT[:-9].encode(), 1, "REJECTED"),
        (b"[]", 1, "must be a JSON object"),
        (None, 1, "No such file"),
    ],
    ids=["valid", "utf-16", "wrong value", "duplicate key", "truncated", "list", "no file"],
)
def test_script_and_command_agree(refpca_command, content, status, expected):
    if content:
        Path("certificate.json").write_bytes(content)
    output = refpca_command("verify", "certificate.json", status=status).out
    assert expected in output
    arguments = [sys.executable, "-ESO", checker.__file__, "certificate.json"]
    process = subprocess.run(arguments, capture_output=True, text=True)
    assert (process.returncode, process.stdout, process.stderr) == (status, output, "")


def test_checker_is_short_and_imports_only_the_standard_library():
    source = Path(checker.__file__).read_text("utf-8")
    assert len(source.splitlines()) <= 200
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            assert {alias.name for alias in node.names} <= sys.stdlib_module_names
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0 and node.module in sys.stdlib_module_names
