"""`factorize`, `factorize_nonnegative`, `unmix_samples`, `ternary`, and `refpca factors`."""

import json
from itertools import combinations

import numpy as np
from scipy import optimize

import refpca

from .comparison import Excluded, compare_results, compute_signs, define_call
from .pca_commands import define_table, read_csv_columns
from .printed import run_command, write_csv
from .reports import compare_reports, compare_scree_plot, define_summary
from .rotations import METHODS, compare_rotation, recover_rotation
from .topics import Topic

SHAPES = {"tall": (12, 5), "wide": (6, 8), "ternary": (10, 3)}
TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
OPERATIONS = ["svd", "transformed", "with_factors", "end_members", "nonnegative", *METHODS]


def generate_mixtures(case):
    """Return noisy mixtures of k end members, and those end members."""
    (n, p), k = SHAPES[case["shape"]], case["n_factors"]
    generator = np.random.default_rng(0)
    members = 100 * (np.eye(k)[:, np.arange(p) % k] + generator.uniform(0, 0.3, (k, p)))
    samples = generator.dirichlet([0.4] * k, n) @ members + generator.normal(0, 4, (n, p))
    if case["equal_totals"]:
        return tuple(100 * x / x.sum(axis=1, keepdims=True) for x in (samples, members))
    return samples * generator.uniform(0.7, 1.4, (n, 1)), members


def generate_transform(k):
    return np.eye(k) + np.tri(k, k, -1) / 2 - np.eye(k, k, 1) / 4


def compute_ternary(rows):
    return rows / rows.sum(axis=1, keepdims=True) @ TRIANGLE


def get_rotated_indices(case):
    """Return the indices of the factors to rotate: the last two, or None for all."""
    return [case["n_factors"] - 2, case["n_factors"] - 1] if case["partial"] else None


def select_end_members(samples, basis):
    """Return the k samples that span the largest simplex, once all are scaled onto one plane."""
    coordinates = samples @ basis.T
    amounts = coordinates @ np.linalg.lstsq(coordinates, np.ones(len(samples)))[0]
    points = coordinates / amounts[:, None]
    subsets = map(list, combinations(range(len(samples)), len(basis)))
    return max(subsets, key=lambda subset: abs(np.linalg.det(points[subset])))


def solve_nonnegative(rows, factors):
    return np.array([optimize.nnls(factors.T, row)[0] for row in rows])


def compare_nonnegative_factors(samples, factors):
    """Yield a message unless the factors are stationary, scaled, sorted, and as good as others."""
    coefficients = solve_nonnegative(samples, factors)
    refitted = solve_nonnegative(samples.T, coefficients.T).T
    yield from compare_results(factors, refitted, "factors for these coefficients", 1e-6)
    mean_total = np.maximum(samples, 0).sum() / len(samples)
    yield from compare_results(
        factors.sum(axis=1), [mean_total] * len(factors), "totals of the factors"
    )
    amounts = coefficients.sum(axis=0)
    yield from compare_results(amounts, np.sort(amounts)[::-1], "amounts of the factors")
    other = np.random.default_rng(0).uniform(size=factors.shape)
    for _ in range(50):  # Alternating least squares.
        other_coefficients = solve_nonnegative(samples, other)
        other = solve_nonnegative(samples.T, other_coefficients.T).T
    misfit = np.linalg.norm(samples - coefficients @ factors)
    other_misfit = np.linalg.norm(samples - other_coefficients @ other)
    if misfit > other_misfit + 1e-9 * np.linalg.norm(samples):
        yield f"misfit: {misfit} exceeds {other_misfit}, which alternating least squares reaches"


class ReferenceFactorization:
    """S ≈ C F for `case`. Factors without a closed form are `actual_factors`, after a check.

    Attributes:
        messages: the mismatches that this check found.
        attributes: the definitions that the command's JSON has too.
        table_rows: the sequences of numbers in the summary.
    """

    def __init__(self, case, actual_factors):
        samples, members = generate_mixtures(case)
        k, operation = case["n_factors"], case["operation"]
        _, values, vt = np.linalg.svd(samples, full_matrices=False)
        basis = vt[:k] * compute_signs(vt[:k])[:, None]
        indices = select_end_members(samples, basis)
        self.end_members = samples[indices] @ basis.T @ basis
        self.messages, extras, self.table_rows = [], {}, []
        factors = np.array(actual_factors)
        match operation:
            case "svd":
                factors = basis
            case "transformed":
                factors = generate_transform(k) @ basis
            case "with_factors":
                factors = members
                residuals = np.linalg.norm(members - members @ basis.T @ basis, axis=1)
                extras["factor_distances"] = residuals / np.linalg.norm(members, axis=1)
                self.table_rows.append(extras["factor_distances"])
            case "end_members":
                factors = self.end_members
                proportions = samples @ np.linalg.pinv(factors)
                proportions /= proportions.sum(axis=1, keepdims=True)
                outside = np.maximum(-proportions, 0).sum(axis=1)
                extras = {"members": indices, "proportions": proportions, "outside": outside}
                if outside.max() > 1e-9:
                    self.table_rows.append([np.sum(outside > 1e-9), outside.max()])
            case "nonnegative":
                self.messages += compare_nonnegative_factors(samples, factors)
                extras["min_misfit"] = np.linalg.norm(values[k:])
                self.table_rows.append([extras["min_misfit"]])
            case _:
                which = get_rotated_indices(case) or slice(None)
                rotation = recover_rotation(factors[which], basis[which])
                self.messages += compare_rotation(
                    basis[which], rotation, operation, case["normalize"]
                )
                factors = basis.copy()
                factors[which] = rotation @ basis[which]
        coefficients = samples @ np.linalg.pinv(factors)
        if operation == "nonnegative":
            coefficients = solve_nonnegative(samples, factors)
        misfit = np.linalg.norm(samples - coefficients @ factors)
        self.attributes = extras | {
            "factors": factors,
            "coefficients": coefficients,
            "singular_values": values,
            "misfit": misfit,
            "relative_misfit": misfit / np.linalg.norm(samples),
        }
        self.table_rows += [
            [misfit, self.attributes["relative_misfit"]],
            np.c_[1 : len(values) + 1, values].ravel(),
            factors.T.ravel(),
        ]


def factorize_samples(case, samples, members):
    k, operation = case["n_factors"], case["operation"]
    if operation == "nonnegative":
        return refpca.factorize_nonnegative(samples, k)
    result, which = refpca.factorize(samples, k), get_rotated_indices(case)
    match operation:
        case "svd":
            return result
        case "transformed":
            return result.transformed(generate_transform(k))
        case "with_factors":
            return result.with_factors(members)
        case "end_members":
            return result.end_members()
        case "varimax":
            return result.varimax(which, case["normalize"])
    return result.rotated(case["normalize"], method=operation, which=which)


def compare_factorization(case, directory):
    samples, members = generate_mixtures(case)
    result = factorize_samples(case, samples, members)
    reference = ReferenceFactorization(case, result.factors)
    yield from reference.messages
    attributes = reference.attributes
    methods = ["transformed", "with_factors", "end_members", "varimax", "rotated"]
    definitions = attributes | dict.fromkeys(methods, Excluded("compared in other cases"))
    definitions |= {
        "samples": samples,
        "reconstruct": define_call(attributes["coefficients"] @ attributes["factors"]),
        "summary": define_summary(reference.table_rows),
        "mixing_line": Excluded("needs two factors of three components"),
        "subspace": Excluded("an undocumented helper"),
    }
    if case["shape"] == "ternary":
        yield from compare_results(refpca.ternary(samples), compute_ternary(samples), "ternary")
        if case["n_factors"] == 2:
            definitions["mixing_line"] = define_call(compute_ternary(reference.end_members))
    yield from compare_results(result, definitions)


def prepare_command(case, directory):
    """Write samples.csv and members.csv. Return the arguments, and the JSON of the input."""
    samples, members = generate_mixtures(case)
    names = list("abcdefgh"[: samples.shape[1]])
    write_csv(directory / "members.csv", members, names)
    fields = define_table(names) | {"rows_left_out": 0}
    if case["shape"] == "ternary":
        fields["ternary"] = compute_ternary(samples)
    path = write_csv(directory / "samples.csv", samples, names)
    return ["factors", path, "--output", directory], fields


def compare_sample_tables(directory, fields):
    for name in fields.keys() & {"coefficients", "proportions"}:
        expected = {f"F{i + 1}": column for i, column in enumerate(fields[name].T)}
        columns = read_csv_columns((directory / f"{name}.csv").read_text())
        yield from compare_results(columns, expected, f"{name}.csv")


def compare_command(case, directory):
    arguments, fields = prepare_command(case, directory)
    k, operation = case["n_factors"], case["operation"]
    np.savetxt(directory / "transform.csv", generate_transform(k), delimiter=",")
    arguments += ["-k", k] + {
        "svd": [],
        "transformed": ["--transform", directory / "transform.csv"],
        "with_factors": ["--factors", directory / "members.csv"],
        "end_members": ["--end-members"],
        "nonnegative": ["--nonnegative"],
    }.get(operation, ["--rotation", operation])
    arguments += ["--normalize"] * case["normalize"] + [f"--rotate={k - 1},{k}"] * case["partial"]
    document = json.loads(run_command(*arguments, "--json", "--figures", directory))
    reference = ReferenceFactorization(case, document["factors"])
    yield from reference.messages
    fields |= reference.attributes
    are_compositions = operation in ("with_factors", "end_members", "nonnegative")
    if case["shape"] == "ternary" and k == 2 and are_compositions:
        fields["mixing_line"] = compute_ternary(fields["factors"])
    yield from compare_results(document, fields, "factors --json")
    yield from compare_sample_tables(directory, fields)
    factors = np.genfromtxt(directory / "factors.csv", delimiter=",")[1:, 1:]
    yield from compare_results(factors, fields["factors"], "factors.csv")
    yield from compare_scree_plot(directory, fields["singular_values"] ** 2)
    yield from compare_reports(arguments, directory, reference.table_rows)


def compute_proportions(sample, members):
    """Return the best non-negative proportions among those on each face of the simplex."""
    candidates = []
    for size in range(1, len(members) + 1):
        for first, *others in combinations(range(len(members)), size):
            proportions = np.zeros(len(members))
            edges = members[others] - members[first]
            proportions[others] = np.linalg.lstsq(edges.T, sample - members[first])[0]
            proportions[first] = 1 - proportions.sum()
            if proportions.min() >= 0:
                candidates.append(proportions)
    return min(candidates, key=lambda proportions: np.linalg.norm(sample - proportions @ members))


def compare_unmixing(case, directory):
    samples, members = generate_mixtures(case)
    proportions = np.array([compute_proportions(sample, members) for sample in samples])
    distances = np.linalg.norm(samples - proportions @ members, axis=1)
    misfit = np.linalg.norm(distances)
    attributes = {"proportions": proportions, "distances": distances, "misfit": misfit}
    ranges = np.c_[proportions.min(axis=0), proportions.mean(axis=0), proportions.max(axis=0)]
    table_rows = [[misfit, distances.max()], ranges.ravel()]
    definitions = attributes | {"summary": define_summary(table_rows), "member_labels": None}
    yield from compare_results(refpca.unmix_samples(samples, members), definitions, "unmix_samples")

    arguments, fields = prepare_command(case, directory)
    arguments += ["--unmix", directory / "members.csv"]
    fields |= attributes | {"end_members": [f"F{i + 1}" for i in range(len(members))]}
    if members.shape == (2, 3):
        fields["mixing_line"] = compute_ternary(members)
    yield from compare_results(
        json.loads(run_command(*arguments, "--json")), fields, "factors --json"
    )
    yield from compare_sample_tables(directory, fields)
    yield from compare_reports(arguments, directory, table_rows)


def is_feasible(case):
    return case["operation"] in METHODS or not (case["normalize"] or case["partial"])


DATA_OPTIONS = {"shape": list(SHAPES), "n_factors": [2, 3], "equal_totals": [True, False]}
OPTIONS = DATA_OPTIONS | {
    "operation": OPERATIONS,
    "normalize": [False, True],
    "partial": [False, True],
}
TOPICS = [
    Topic("mixtures", OPTIONS, compare_factorization, is_feasible),
    Topic("factors_command", OPTIONS, compare_command, is_feasible),
    Topic("unmixing", DATA_OPTIONS, compare_unmixing),
]
