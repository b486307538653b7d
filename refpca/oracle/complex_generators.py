"""Seeded complex test matrices, each made from a real one by a factor for each entry.

They have the same bits on every platform, because two complex numbers are never multiplied by
`*`, which a compiler may fuse.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import ldexp

from ..core.complex_numbers import Rows
from .generators import CaseInput, MatrixGenerator, mirror_upper_triangle

MAX_EXACT_ORDER = 3  # A gallery matrix this small has a structure that rounding would destroy.

type RealRows = Sequence[Sequence[float]]
type FactorSource = Callable[[MatrixGenerator], complex]


def draw_phase(generator: MatrixGenerator) -> complex:
    """Return a number of modulus 1, up to rounding: ±(1 + ti) / (1 - ti) for a t in [-1, 1)."""
    t = 2 * generator.random() - 1
    return complex(1 - t * t, 2 * t) / (generator.draw_choice((-1, 1)) * (1 + t * t))


def draw_quarter_turn(generator: MatrixGenerator) -> complex:
    """Return ±1 or ±i, by which multiplication is exact."""
    return generator.draw_choice((1 + 0j, 1j, -1 + 0j, 0 - 1j))


def multiply_entries(
    draw_factor: FactorSource, generator: MatrixGenerator, a: RealRows, symmetric: bool
) -> Rows:
    """Return each entry times a factor of its own. If `symmetric`, the result is Hermitian."""
    rows: Rows = [[_scale_parts(x, draw_factor(generator)) for x in row] for row in a]
    return mirror_upper_triangle(rows) if symmetric else rows


def rotate_axes(
    draw_factor: FactorSource, generator: MatrixGenerator, a: RealRows, symmetric: bool
) -> Rows:
    """Return D A Eᴴ for diagonal matrices of phases, which has A's values and A's zeros."""
    left = [draw_factor(generator) for _ in a]
    right = left if symmetric else [draw_factor(generator) for _ in a[0]]
    rows: Rows = [
        [_scale_parts(x, _multiply_by_conjugate(d, e)) for x, e in zip(row, right)]
        for row, d in zip(a, left)
    ]
    return mirror_upper_triangle(rows) if symmetric else rows


def _scale_parts(x: float, z: complex) -> complex:
    return complex(x * z.real + 0.0, x * z.imag + 0.0)  # Adding zero turns -0.0 into 0.0.


def _multiply_by_conjugate(z: complex, w: complex) -> complex:
    return complex(z.real * w.real + z.imag * w.imag, z.imag * w.real - z.real * w.imag)


def draw_nearly_real_factor(exponent: int, generator: MatrixGenerator) -> complex:
    """Return 1 + ti, for a |t| of at most 2^-exponent."""
    return complex(1, ldexp(2 * generator.random() - 1, -exponent))


def list_nearly_real_exponents(generator: MatrixGenerator) -> dict[str, int]:
    """Return the e for which imaginary parts of 2^-e vanish in squares, in sums, or underflow."""
    return {
        "small": generator.bits // 2,
        "negligible": generator.bits + 1,
        "tiny": 2 * generator.reach,
    }


def draw_nearly_real_matrix(generator: MatrixGenerator, a: RealRows, symmetric: bool) -> Rows:
    """Return the matrix with imaginary parts of one of the sizes that are listed above."""
    exponent = generator.draw_choice(list(list_nearly_real_exponents(generator).values()))
    return multiply_entries(partial(draw_nearly_real_factor, exponent), generator, a, symmetric)


# The fuzzer's last step. Each is called as (generator, a, symmetric), and keeps the zeros of a.
COMPLEX_VARIANTS: dict[str, Callable[[MatrixGenerator, RealRows, bool], Rows]] = {
    "rotated axes": partial(rotate_axes, draw_phase),
    "exactly rotated axes": partial(rotate_axes, draw_quarter_turn),
    "random phases": partial(multiply_entries, draw_phase),
    "real or imaginary entries": partial(multiply_entries, draw_quarter_turn),
    "imaginary": partial(multiply_entries, lambda _: 1j),
    "nearly real": draw_nearly_real_matrix,
}


def generate_complex_families(
    generator: MatrixGenerator, row_count: int, column_count: int = 0
) -> Iterator[CaseInput]:
    """Yield dense matrices that only a complex solver meets. Without `column_count`, Hermitian."""
    symmetric = not column_count
    a = generator.draw_uniform(row_count, column_count or row_count)
    families: dict[str, tuple[str, FactorSource]] = {
        "random-phases": ("a missing conjugate", draw_phase),
        "imaginary": ("a test of the real part alone", lambda _: 1j),
        "real": ("imaginary parts that are all zero", lambda _: 1 + 0j),
    }
    for size, exponent in list_nearly_real_exponents(generator).items():
        probes = f"{size} imaginary parts"
        families[f"nearly-real-{size}"] = probes, partial(draw_nearly_real_factor, exponent)
    for name, (probes, draw_factor) in families.items():
        yield CaseInput(name, probes, multiply_entries(draw_factor, generator, a, symmetric))
    ones = [[1.0] * len(row) for row in a]
    rows = multiply_entries(families["nearly-real-small"][1], generator, ones, symmetric)
    yield CaseInput("nearly-real-split", "equal values that only imaginary parts separate", rows)


def generate_complex_gallery(
    generator: MatrixGenerator, real_cases: Iterable[CaseInput], order: int, symmetric: bool
) -> Iterator[CaseInput]:
    """Yield each real case with rotated axes, and then the cases that are particular to complex."""
    for case in real_cases:
        entries = [x for row in case.rows for x in row]
        is_exact = len(case.rows) <= MAX_EXACT_ORDER or 2 * entries.count(0) >= len(entries)
        draw_factor = draw_quarter_turn if is_exact else draw_phase
        yield replace(case, rows=rotate_axes(draw_factor, generator, case.rows, symmetric))
    isotropic: Rows = [[1 + 0j, 0 - 1j], [1j, 1 + 0j]]
    yield CaseInput("isotropic", "vectors whose squares sum to 0 without a conjugate", isotropic)
    yield from generate_complex_families(generator, order, 0 if symmetric else order)
