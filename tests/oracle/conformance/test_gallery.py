import hashlib
import json

import pytest

from refpca.oracle.conformance.gallery import generate_cases
from refpca.oracle.tasks import TASKS

DECOMPOSITIONS = ("pca", "eigen", "svd", "covariance")


def test_the_gallery_has_the_same_bits_on_every_platform():
    added_cases = "scaled", "diagonal-[0-9]*"  # The digest is that of release 0.2.0.
    tasks = *DECOMPOSITIONS, "varimax"
    requests = [
        case.request for task in tasks for case in generate_cases(task, exclude=added_cases)
    ]
    assert hashlib.sha256(json.dumps(requests).encode()).hexdigest()[:16] == "6f58c2957d5dc1b8"
    assert generate_cases("pca", seed=1) != generate_cases("pca")


@pytest.mark.parametrize("task", DECOMPOSITIONS)
def test_the_gallery_has_sizes_on_both_sides_of_each_algorithm_switch(task):
    widths = {len(case.request[TASKS[task].input_key][0]) for case in generate_cases(task)}
    assert all({size - 1, size + 1} <= widths for size in (16, 25, 32, 64, 128))


@pytest.mark.parametrize(
    ("extra", "is_refused"),
    [
        ({"means": [9.0]}, True),
        ({"Mean": "garbage"}, True),
        ({"loadings": [[1.0]]}, True),
        ({"seconds": 0.1, "version": "1.0", "n_components": 1}, False),
    ],
)
def test_a_reply_part_under_an_unknown_key_is_refused(extra, is_refused):
    reply = {"variances": [2.0], "components": [[1.0]], **extra}
    report = TASKS["pca"].check_reply({"data": [[1], [3]]}, reply)
    assert ("unknown key" in report.problem) == is_refused and report.ok != is_refused


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("pca", {"scale": True, "center": False, "ddof": 0}),
        ("eigen", {"which": "smallest"}),
        ("eigen", {"which": "magnitude"}),
        ("covariance", {"ddof": 0}),
        ("covariance", {"scale": True}),
    ],
)
def test_a_requests_options_reach_both_the_reference_and_the_check(task, options):
    definition = TASKS[task]
    plain = {definition.input_key: [[1, 2, 0], [2, -9, 1], [0, 1, 4]]}
    reply = definition.compute_reference(plain | options)
    assert definition.check_reply(plain | options, reply).ok
    assert not definition.check_reply(plain, reply).ok
