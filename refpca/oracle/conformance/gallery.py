"""The fixed cases of the conformance protocol."""

from dataclasses import dataclass

from ...core.parameters import validate_choice
from ...core.precision import get_precision, round_to_precision
from ..generators import MatrixGenerator
from ..tasks import TASKS
from ..tasks.task import Request


@dataclass
class Case:
    """A request of the conformance protocol, with its name and the fault that it probes."""

    name: str
    probes: str
    request: Request


def generate_cases(task: str, precision: str = "double", seed: int = 0) -> list[Case]:
    """Return the gallery of a task. In single precision every input is a 32-bit float.

    Raises:
        ParameterError: if the task or the precision is unknown.
    """
    definition = TASKS[validate_choice("task", task, TASKS)]
    generator = MatrixGenerator(seed, get_precision(precision).name)
    cases = []
    for case in definition.generate_cases(generator):
        rows = [[round_to_precision(x, precision) for x in row] for row in case.rows]
        request = {
            "task": task,
            definition.input_key: rows,
            **case.options,
            "case": case.name,
            "precision": precision,
        }
        cases.append(Case(case.name, case.probes, request))
    return cases
