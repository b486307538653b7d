import json
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from refpca.oracle import generate_cases
from refpca.oracle.conformance.runner import Runner, check_conformance
from refpca.oracle.tasks import TASKS

SMALL_CASES = {task: generate_cases(task)[1] for task in TASKS}
numbers = st.floats() | st.integers(-2, 3) | st.sampled_from([10**400, 1e308, -1e308, 5e-324])
json_values = st.recursive(
    numbers | st.none() | st.booleans() | st.text(max_size=3),
    lambda items: st.lists(items, max_size=3) | st.dictionaries(st.just("a"), items),
)


def replace_one_part(draw, value):
    """Return a JSON value with one part, at any depth, replaced by a random value."""
    if not (isinstance(value, (dict, list)) and value) or draw(st.integers(0, 4)) == 4:
        return draw(numbers | json_values)
    copy = value.copy()
    key = draw(st.sampled_from(list(copy if isinstance(copy, dict) else range(len(copy)))))
    copy[key] = replace_one_part(draw, copy[key])
    return copy


@given(st.data(), st.sampled_from(list(TASKS)))
def test_any_corrupted_reply_gives_a_valid_scorecard(data, task):
    case = SMALL_CASES[task]
    reply = replace_one_part(data.draw, TASKS[task].compute_reference(case.request))
    result = check_conformance(Runner(lambda request: reply, 10), [case], None)
    assert len(json.loads(json.dumps(result.to_dict(), allow_nan=False))["cases"]) == 1
    assert ElementTree.fromstring(result.render_junit()).find("testcase") is not None
    assert case.name in str(result)
