"""The machinery of `validation.definitions`: all-pairs cases, and the comparisons."""

from itertools import combinations, product

import pytest

pytest.importorskip("numpy")

from validation.definitions.comparison import compare_results
from validation.definitions.pairs import generate_cases
from validation.definitions.printed import compare_text


def collect_pairs(cases):
    return {pair for case in cases for pair in combinations(case.items(), 2)}


def test_cases_cover_exactly_the_feasible_pairs():
    def is_feasible(case):
        return case["a"] != case["b"] and case["c"] + case["d"] <= case["e"] + 1

    options = {name: [0, 1, 2] for name in "abcde"}
    all_cases = [dict(zip(options, values)) for values in product(*options.values())]
    cases = generate_cases(options, is_feasible)
    assert all(map(is_feasible, cases))
    assert collect_pairs(cases) == collect_pairs(filter(is_feasible, all_cases))
    assert len(cases) < 25


def test_value_in_no_feasible_case_is_an_error():
    with pytest.raises(ValueError, match="'a'"):
        generate_cases({"a": [0, 1], "b": [0, 1]}, lambda case: case["a"])


@pytest.mark.parametrize(
    "actual",
    [
        {},
        {"x": None},
        {"x": [1.0]},
        {"x": [1.0, None]},
        {"x": [1, 2 + 1e-8]},
        {"x": [1, 2], "y": 0},
    ],
)
def test_comparison_reports_a_different_document(actual):
    expected = [{"x": [1.0, 2.0]}]
    assert not list(compare_results([{"x": [1, 2]}], expected))
    assert list(compare_results([actual], expected))


@pytest.mark.parametrize("text", ["PC1 1.24 45.7%", "PC1 45.7% 1.23", "PC1 1.23 45.7% 0.5"])
def test_text_comparison_reports_a_wrong_misplaced_or_undefined_number(text):
    assert not list(compare_text("PC1 1.23 45.7%", [[1.234, 0.4567]]))
    assert list(compare_text(text, [[1.234, 0.4567]]))
