"""Write the figures of docs/theory.md. Usage: python theory_figures.py OUTPUT_DIRECTORY"""

import sys
from pathlib import Path
from random import Random

import refpca
from refpca import plots
from refpca.linalg.vectors import multiply_matrices
from refpca.oracle.lecture_data import END_MEMBERS, generate_image_sequence, generate_mixtures
from refpca.plots.annotations import Annotator
from refpca.plots.axes import create_equal_axes
from refpca.plots.colors import BLUE, GREEN, RED

TEST_NAMES = ["reading", "spelling", "grammar", "algebra", "geometry", "arithmetic"]


def generate_cloud():
    generator = Random(3)
    pairs = [(generator.gauss(0, 2), generator.gauss(0, 0.7)) for _ in range(60)]
    return [[5 + 0.8 * a - 0.6 * b, 4 + 0.6 * a + 0.8 * b] for a, b in pairs]


def build_correlation_matrix(loadings, groups, factor_correlation):
    """Return the correlations of variables that each load on the factor of their group."""
    return [
        [
            1.0 if i == j else x * y * (1 if groups[i] == groups[j] else factor_correlation)
            for j, y in enumerate(loadings)
        ]
        for i, x in enumerate(loadings)
    ]


def draw_factor_comparison():
    loadings = [0.8, 0.7, 0.5, 0.3]
    matrix = build_correlation_matrix(loadings, [0] * 4, 1)
    factor = refpca.FactorAnalysis(1).fit_covariance(matrix, n_samples=100).loadings_[0]
    component = refpca.PCA(1).fit_covariance(matrix).loadings_[0]
    columns = ["true", "common factor", "component"]
    return plots.draw_loading_heat_map([loadings, factor, component], factor_names=columns)


def draw_rotated_axes(pca):
    """Draw the variables in the plane of two components, with the axes of two rotations."""
    axes = create_equal_axes("Orthogonal and oblique axes", [(-0.1, -0.8), (1, 0.8)], width=380)
    axes.draw_frame("loading on PC1", "loading on PC2")
    origin = axes.map_point(0, 0)
    annotator = Annotator(axes.figure, axes.box)
    for method, color in ("varimax", GREEN), ("oblimin", RED):
        model = pca.rotated(method=method)
        # Each new axis is a unit vector in the plane: a row of Φ T.
        tips = axes.map_points(multiply_matrices(model.factor_correlation_, model.rotation_))
        for tip in tips:
            axes.figure.draw_arrow(origin, tip, color)
            annotator.add_segment_obstacles(origin, tip)
        annotator.draw_labels(origin, tips, [method] * 2, color)
    variables = axes.map_points(zip(*pca.loadings_))
    axes.figure.draw_markers(variables, BLUE)
    annotator.label_points(origin, variables, TEST_NAMES)
    return axes.figure


def draw_figures():
    cloud = generate_cloud()
    frames = generate_image_sequence()[1]
    matrix = build_correlation_matrix([0.9, 0.8, 0.6, 0.85, 0.7, 0.55], [0, 0, 0, 1, 1, 1], 0.5)
    tests = refpca.PCA(2).fit_covariance(matrix)
    return {
        "axes": plots.principal_axes(cloud, ["X1", "X2"]),
        "scores": plots.scores(refpca.PCA().fit(cloud), cloud),
        "reconstruction": plots.reconstruction(refpca.EOF(3).fit(frames), frames),
        "mixtures": plots.ternary(generate_mixtures(), END_MEMBERS),
        "common_factor": draw_factor_comparison(),
        "varimax": plots.loadings(tests, TEST_NAMES),
        "oblique": draw_rotated_axes(tests),
    }


if __name__ == "__main__":
    for name, figure in draw_figures().items():
        figure.save(Path(sys.argv[1], f"{name}.svg"))
