"""The varimax criterion as a function of the rotation angle."""

from collections.abc import Sequence
from math import cos, degrees, radians, sin

from ..core.conversion import convert_table
from ..core.floats import check_overflow
from ..core.limits import check_table_shape
from ..core.parameters import validate_flag
from ..core.types import TableLike
from ..linalg.givens import rotate_vectors
from ..rotation.problem import normalize_variables
from ..rotation.varimax import compute_best_angle, compute_criterion
from .arguments import validate_index_pair
from .axes import create_axes
from .colors import ORANGE, RED
from .geometry import Interval, enclose_values
from .markers import Marker
from .svg import Figure
from .ticks import Tick, format_number


def criterion(factors: TableLike, normalize: bool = True, pair: Sequence[int] = (0, 1)) -> Figure:
    """Draw the varimax criterion as one pair of factors is rotated from -90° to 90°.

    Args:
        factors: k x p loadings.
        normalize: scale each variable to length 1 first (Kaiser).
        pair: the indices, from 0, of the two factors.

    Raises:
        ValueError: if a value or an index is invalid.
        OverflowError: if the criterion is too large for a float.
    """
    rows = convert_table(factors, "factors", check_shape=check_table_shape).rows
    first, second = validate_index_pair("pair", pair, len(rows))
    vectors = [list(map(float, row)) for row in rows]
    if validate_flag("normalize", normalize):
        vectors = normalize_variables(vectors)
    # The criterion is a sum over the factors, so those outside the pair add a constant.
    constant = compute_criterion([v for k, v in enumerate(vectors) if k not in (first, second)])

    def evaluate_criterion(angle: float) -> float:
        s, t = vectors[first][:], vectors[second][:]
        rotate_vectors(s, t, cos(radians(angle)), sin(radians(angle)))
        return check_overflow([constant + compute_criterion([s, t])])[0]

    curve = [(angle, evaluate_criterion(angle)) for angle in range(-90, 91, 2)]
    title = f"Varimax criterion for factors {first + 1} and {second + 1}"
    axes = create_axes(title, Interval(-90, 90), enclose_values((y for _, y in curve), 0.1))
    ticks = [Tick(angle, format_number(angle)) for angle in range(-90, 91, 30)]
    axes.draw_frame("rotation angle (degrees)", "criterion", ticks)
    axes.draw_curve(curve, width=2)
    best_angle = degrees(compute_best_angle(vectors[first], vectors[second]))
    start, best = Marker(ORANGE), Marker(RED, "diamond")
    for angle, (color, shape) in (0.0, start), (best_angle, best):
        point = axes.map_point(angle, evaluate_criterion(angle))
        axes.figure.draw_markers([point], color, 10, shape=shape)
    axes.draw_legend({"start": start, f"best, {format_number(best_angle, '.1f')}°": best})
    return axes.figure
