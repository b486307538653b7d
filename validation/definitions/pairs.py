"""All-pairs testing: a few combinations of options in which every two values meet."""

import random
from itertools import combinations, islice, product

CANDIDATE_COUNT = 40  # Combinations that compete to cover each pair.


def list_pairs(combination):
    """Return the pairs of (option index, value index) in a tuple of value indices."""
    return combinations(enumerate(combination), 2)


def generate_cases(options, is_feasible):
    """Return dicts of option values, such that each pair that any feasible case has is in one.

    `options` maps each name to its values. The result is deterministic. A value that is in no
    feasible case is a ValueError, since a constraint would have disabled its check.
    """

    def build_case(combination):
        return {name: values[i] for (name, values), i in zip(options.items(), combination)}

    combinations_of_all = product(*(range(len(values)) for values in options.values()))
    feasible = [each for each in combinations_of_all if is_feasible(build_case(each))]
    random.Random(0).shuffle(feasible)
    columns = list(zip(*feasible)) or [()] * len(options)
    for (name, values), column in zip(options.items(), columns):
        if len(set(column)) < len(values):
            raise ValueError(f"a value of the option {name!r} is in no feasible case")
    if len(options) < 2:
        return list(map(build_case, sorted(feasible)))

    uncovered = {
        ((i, a), (j, b))
        for i, j in combinations(range(len(options)), 2)
        for a, b in set(zip(columns[i], columns[j]))
    }
    selected = []
    while uncovered:
        (i, a), (j, b) = min(uncovered)
        candidates = (each for each in feasible if each[i] == a and each[j] == b)
        best = max(
            islice(candidates, CANDIDATE_COUNT),
            key=lambda each: len(uncovered.intersection(list_pairs(each))),
        )
        uncovered.difference_update(list_pairs(best))
        selected.append(best)
    return list(map(build_case, selected))
