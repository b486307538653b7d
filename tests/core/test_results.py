"""Editing a list that a result returned changes no later result."""

import inspect

import pytest

import refpca
from tests.fixtures.version_2.generate import ROWS

MATRIX = [[1, 0.72, 0.54], [0.72, 1, 0.48], [0.54, 0.48, 1]]
FRAMES = [[row[:2], row[2:]] for row in ROWS]
FACTORS = [[0.8, 0.7, 0.3, 0.1], [0.3, 0.2, -0.7, -0.9]]
CORRELATIONS = [
    [1 if i == j else 0.6 if i // 3 == j // 3 else 0.2 for j in range(6)] for i in range(6)
]
# For each type: a function that returns a result, and the argument of its methods that take data.
RESULTS = {
    "PCA": (lambda: refpca.PCA(2, solver="exact").fit(ROWS), ROWS),
    "PCAModel": (lambda: refpca.PCA(2).fit(ROWS).rotated(method="oblimin"), ROWS),
    "Moments": (lambda: refpca.Moments(ROWS), None),
    "EOF": (lambda: refpca.EOF(2).fit(FRAMES), FRAMES),
    "EOFModel": (lambda: refpca.EOF(2).fit(FRAMES).rotated(method="oblimin"), FRAMES),
    "FactorAnalysis": (lambda: refpca.FactorAnalysis(1).fit_covariance(MATRIX), MATRIX),
    "FactorModel": (
        lambda: refpca.FactorAnalysis(2).fit_covariance(CORRELATIONS).rotated(method="oblimin"),
        CORRELATIONS,
    ),
    "RotationResult": (lambda: refpca.rotate_factors(FACTORS, "oblimin"), None),
    "Decorrelation": (lambda: refpca.decorrelate(FRAMES[:3]), None),
    "Levels": (lambda: refpca.decorrelate(FRAMES[:3]).scaled(), None),
    "Factorization": (lambda: refpca.factorize(ROWS, 2), None),
    "GivenFactorization": (lambda: refpca.factorize(ROWS, 2).with_factors(ROWS[:2]), None),
    "EndMemberFactorization": (lambda: refpca.factorize(ROWS, 2).end_members(), None),
    "NonnegativeFactorization": (lambda: refpca.factorize_nonnegative(ROWS, 2), None),
}
# These compute nothing after their construction, and each call returns a new one.
RECORDS = "Contributions ControlLimits ParallelAnalysis SamplingAdequacy SphericityTest Unmixing"
RECORDS += " RowScore Bootstrap ConfidenceIntervals CrossValidation"


def read_members(result, data):
    """Return each public attribute, and the result of each method that needs at most `data`."""
    members = {"repr": repr(result)}
    for name in dir(result):
        if name.startswith(("_", "fit", "partial_fit", "add", "extend", "remove", "mixing_line")):
            continue
        if "measurable" in name:  # Helpers of the scoring core, and no public results.
            continue
        member = getattr(result, name)
        if not inspect.ismethod(member):
            members[name] = member
            continue
        parameters = inspect.signature(member).parameters.values()
        required = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
        if required in ([], ["rows"], ["frames"]):
            members[name] = member(*[data] * len(required))
    return members


def describe_members(members):
    """Return the text of each member, except `bands`, which is built once and so shows edits."""
    return {
        name: repr(vars(value) if isinstance(value, refpca.Contributions) else value)
        for name, value in members.items()
        if name != "bands"
        and (isinstance(value, refpca.Contributions) or " at 0x" not in repr(value))
    }


def overwrite_lists(value):
    if isinstance(value, refpca.Contributions):
        value = list(vars(value).values())
    if isinstance(value, list):
        for entry in value:
            overwrite_lists(entry)
        value[:] = [99]


def test_every_exported_result_type_is_covered():
    types = {name for name in refpca.__all__ if name[0].isupper()}
    errors = {name for name in types if issubclass(getattr(refpca, name), Exception)}
    assert types - errors == {*RESULTS, *RECORDS.split(), "Monitor"}  # Scoring changes a Monitor.


@pytest.mark.parametrize("name", RESULTS)
def test_editing_returned_lists_changes_no_later_result(name):
    create_result, data = RESULTS[name]
    result = create_result()
    assert type(result) is getattr(refpca, name)
    members = read_members(result, data)
    expected = describe_members(members)
    assert any(isinstance(value, list) for value in members.values())
    overwrite_lists(list(members.values()))
    assert describe_members(read_members(result, data)) == expected
