"""The fixed cases of the conformance protocol."""

from dataclasses import dataclass

from ...core.parameters import validate_choice
from ...core.precision import round_matrix
from ..generators import CaseInput, MatrixGenerator
from ..tasks import TASKS
from ..tasks.task import Request, Task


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
    case_inputs = definition.generate_cases(MatrixGenerator(seed, precision))
    return [build_case(definition, case_input, precision) for case_input in case_inputs]


def build_case(task: Task, case_input: CaseInput, precision: str) -> Case:
    """Return the case that sends `case_input` to a program, rounded to `precision`."""
    request = {
        "task": task.name,
        task.input_key: round_matrix(case_input.rows, precision),
        **case_input.options,
        "case": case_input.name,
        "precision": precision,
    }
    return Case(case_input.name, case_input.probes, request)
