"""Check a certificate of eigenvalues or singular values, exactly. docs/proof.md gives its format.

Theorem. Let B be real and symmetric, of order n. Take intervals [c - r, c + r] that are disjoint,
each with k vectors, the rows of X, and n vectors in all. Suppose that for each interval either

    (a) X (B - cI) = 0 and the rows of X are independent, or
    (b) ‖X (B - cI)‖² ≤ r² d in Frobenius norm, where d > 0 is at most each eigenvalue of X Xᵀ.

Then each interval holds exactly k eigenvalues of B.

Proof. Either way the rows span k dimensions, in which each y has ‖y (B - cI)‖ ≤ r ‖y‖. If the
interval held fewer than k eigenvalues, some such y ≠ 0 would be orthogonal to their eigenvectors,
and have ‖y (B - cI)‖ > r ‖y‖. So each interval holds at least k, and there are only n in all. ∎

Rounding is monotonic: if both ends of an interval round to a value, so do its eigenvalues.
"""

import hashlib
import json
import math
import re
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from operator import mul
from pathlib import Path
from typing import Any

KEYS = {"format", "task", "field", "digits", "matrix", "values", "intervals"}
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:E[-+]\d{1,6})?)(?:/([1-9]\d*))?", re.ASCII)


def verify_certificate(certificate: Any) -> str:
    """Return the claim that the certificate proves, or raise ValueError with the reason."""
    check_keys(certificate, KEYS, "the certificate")
    task, field, digits = certificate["task"], certificate["field"], certificate["digits"]
    require(certificate["format"] == "refpca-certificate 1", 'format is not "refpca-certificate 1"')
    require(task in ("eigen", "svd"), 'task must be "eigen" or "svd"')
    require(field in ("real", "complex"), 'field must be "real" or "complex"')
    require(digits is None or (type(digits) is int and 0 < digits <= 2000), "digits: not 1 to 2000")
    values = read_list(certificate["values"], "values")
    require(not digits or set(map(type, values)) == {str}, "with digits, values must be strings")
    intervals = [read_interval(x) for x in read_list(certificate["intervals"], "intervals")]
    for (low, _, _), (_, high, _) in pairwise(intervals):
        require(low > high, "the intervals must be disjoint and in descending order")

    # The intervals round to the values. For a complex matrix, B has each value twice.
    copies = 2 if field == "complex" else 1
    bounds = [(low, high) for low, high, vectors in intervals for _ in vectors]
    require(len(bounds) == copies * len(values), f"each value must have {copies} of the vectors")
    for index, ends in enumerate(bounds):
        name, value = f"values[{index // copies}]", values[index // copies]
        rounded = {round_signed_root(x if task == "svd" else x * abs(x), digits) for x in ends}
        require(rounded == {read_number(value, name)}, f"{name} is not its interval's rounding")
        require(digits is not None or abs(rounded.pop()) < 2**1024, f"{name} overflows a double")

    # The intervals hold the eigenvalues of B.
    a = read_matrix(certificate["matrix"], field)
    require(task == "svd" or len(a) == len(a[0]), "matrix must be square")
    b, scale = build_symmetric_matrix(a, task)
    require(len(bounds) == len(b), f"the intervals must have {len(b)} vectors in all")
    for index, (low, high, vectors) in enumerate(intervals):
        check_interval(b, low * scale, high * scale, vectors, f"intervals[{index}]")

    text = json.dumps(certificate["matrix"])
    quantity = "singular values of A" if task == "svd" else "eigenvalues of (A + A*) / 2"
    precision = "IEEE 754 doubles" if digits is None else f"{digits} significant digits"
    return (
        f"A is the {len(a) // copies} x {len(a[0]) // copies} {field} matrix "
        f"{text if len(text) <= 400 else text[:400] + ' ...'}\n"
        f"SHA-256 of its JSON: {hashlib.sha256(text.encode()).hexdigest()}\n"
        "An unquoted number with a point or an exponent stands for the nearest double.\n"
        f"The {quantity}, correctly rounded to {precision}, are\n{json.dumps(values)}"
    )


def build_symmetric_matrix(a: list[list[Fraction]], task: str) -> tuple[list[list[int]], int]:
    """Return (scale·B, scale) in integers. B is (A + Aᵀ) / 2, or the smaller of A Aᵀ and AᵀA."""
    scale = math.lcm(*{x.denominator for row in a for x in row})
    rows = [[x.numerator * (scale // x.denominator) for x in row] for row in a]
    columns = [list(column) for column in zip(*rows)]
    if task == "eigen":
        return [[x + y for x, y in zip(*pair)] for pair in zip(rows, columns)], 2 * scale
    factor = rows if len(rows) <= len(columns) else columns
    return [[dot(x, y) for y in factor] for x in factor], scale**2


def check_interval(b: list[list[int]], low: Fraction, high: Fraction, rows: Any, name: str) -> None:
    """Require (a) or (b) of the theorem, for X = `rows` and [c - r, c + r] = [low, high]."""
    for x in rows:
        is_valid = all(type(t) is str and re.fullmatch("-?0x[0-9a-f]+", t) for t in x)
        require(is_valid and len(x) == len(b), f"{name}: a vector must be {len(b)} hex integers")
    vectors = [[int(t, 16) for t in x] for x in rows]
    p, q = ((low + high) / 2).as_integer_ratio()  # c = p / q
    residuals = [[q * dot(row, x) - p * t for row, t in zip(b, x)] for x in vectors]
    squared_residual = Fraction(sum(dot(y, y) for y in residuals), q * q)

    # (a) Non-zero vectors are independent if their last non-zero entries have distinct indices.
    last_indices = {max(j for j, t in enumerate(x) if t) for x in vectors if any(x)}
    if squared_residual == 0 and len(last_indices) == len(vectors):
        return
    # (b) Gershgorin: each eigenvalue of X Xᵀ is at least a diagonal entry less the rest of its row.
    d = min(2 * dot(x, x) - sum(abs(dot(x, y)) for y in vectors) for x in vectors)
    require(d > 0, f"{name}: the vectors are not proved to be independent")
    require(squared_residual <= ((high - low) / 2) ** 2 * d, f"{name}: the residual is too large")


def round_signed_root(x: Fraction, digits: int | None) -> Fraction:
    """Return sign(x)·√|x| to the nearest double or to `digits` digits, with ties to even."""
    if x <= 0:
        return -round_signed_root(-x, digits) if x else x
    base, precision = (Fraction(2), 53) if digits is None else (Fraction(10), digits)
    # The exponent of the root's leading digit is estimated in floats, then corrected exactly.
    exponent = int(math.log(x.numerator, base) - math.log(x.denominator, base)) // 2
    while base ** (2 * exponent) > x:
        exponent -= 1
    while base ** (2 * exponent + 2) <= x:
        exponent += 1
    if digits is None:
        exponent = max(exponent, -1022)  # Subnormal doubles have a fixed spacing.
    ulp = base ** (exponent - precision + 1)
    floor = math.isqrt(x // ulp**2)
    tie = ((floor + Fraction(1, 2)) * ulp) ** 2
    return (floor + 1) * ulp if x > tie or (x == tie and floor % 2 == 1) else floor * ulp


def dot(x: list[int], y: list[int]) -> int:
    return int(sum(map(mul, x, y)))


def read_matrix(matrix: Any, field: str) -> list[list[Fraction]]:
    """Return the matrix, with each complex entry [x, y] as the real block [[x, -y], [y, x]]."""
    rows = []
    for i, row in enumerate(read_list(matrix, "matrix")):
        name = f"matrix[{i}]"
        require(len(read_list(row, name)) == len(matrix[0]), f"{name} and matrix[0] differ in size")
        if field == "real":
            rows.append([read_number(x, name) for x in row])
        else:
            require(all(type(z) is list and len(z) == 2 for z in row), f"{name} must hold pairs")
            pairs = [(read_number(x, name), read_number(y, name)) for x, y in row]
            rows.append([t for x, y in pairs for t in (x, -y)])
            rows.append([t for x, y in pairs for t in (y, x)])
    return rows


def read_interval(interval: Any) -> tuple[Fraction, Fraction, list[Any]]:
    """Return (low, high, vectors), with the vectors' entries still unchecked."""
    check_keys(interval, {"low", "high", "vectors"}, "an interval")
    low, high = read_number(interval["low"], "low"), read_number(interval["high"], "high")
    require(low <= high, "an interval must have low <= high")
    return low, high, [read_list(x, "a vector") for x in read_list(interval["vectors"], "vectors")]


def read_number(x: Any, name: str) -> Fraction:
    """Return the exact value of an int, a finite float, or a string like "1.5E+3" or "-2/3"."""
    if type(x) is int or (type(x) is float and math.isfinite(x)):
        return Fraction(x)
    if type(x) is str and (match := NUMBER.fullmatch(x)):  # int() would limit the digit count.
        return Fraction(Decimal(match[1])) / Fraction(Decimal(match[2] or 1))
    raise ValueError(f"{name}: {x!a:.40} is not a finite number")


def read_list(x: Any, name: str) -> list[Any]:
    require(type(x) is list and len(x) > 0, f"{name} must be a non-empty list")
    return list(x)


def check_keys(x: Any, keys: set[str], name: str) -> None:
    require(type(x) is dict, f"{name} must be a JSON object")
    require(set(x) == keys, f"{name} has missing or unknown keys: {sorted(set(x) ^ keys)!a}")


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise ValueError(reason)


def build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return a JSON object. With a duplicate key, another reader might see another claim."""
    require(len(dict(pairs)) == len(pairs), "a JSON object has a duplicate key")
    return dict(pairs)


def verify_file(path: str) -> tuple[str, int]:
    """Return the text to print and the exit status: 0 if the claim is proved, and otherwise 1."""
    try:
        certificate = json.loads(Path(path).read_bytes(), object_pairs_hook=build_object)
        return f"VERIFIED\n{verify_certificate(certificate)}", 0
    except (OSError, ValueError, RecursionError) as error:
        return f"REJECTED: {error}", 1


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python verify_certificate.py FILE")
    message, status = verify_file(sys.argv[1])
    print(message)
    sys.exit(status)
