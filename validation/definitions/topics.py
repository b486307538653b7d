"""Find the topics, and run each on its combinations of options."""

import importlib
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..metrics import Measurement
from .pairs import generate_cases


@dataclass
class Topic:
    """`compare_case(case, directory)` yields a message for each mismatch.

    `case` has one value for each key of `options`, and `directory` is temporary and empty.
    """

    name: str
    options: dict[str, list]
    compare_case: Callable
    is_feasible: Callable = lambda case: True

    def list_cases(self):
        return generate_cases(self.options, self.is_feasible)

    def find_mismatches(self, cases):
        """Yield the messages of all `cases`. An exception in a case is a mismatch too."""
        for case in cases:
            with TemporaryDirectory() as directory:
                try:
                    for message in self.compare_case(case, Path(directory)):
                        yield f"{message}, with {case}"
                except Exception as error:
                    yield f"raised {error!r}, with {case}"


def find_topics():
    """Return the `TOPICS` of all modules in this package, by name."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [importlib.import_module(f".{n}", __package__) for n in names if n != "__main__"]
    return {topic.name: topic for module in modules for topic in getattr(module, "TOPICS", [])}


def measure_topic(topic):
    """Return the count of mismatches as a Measurement, and print each to standard error."""
    cases = topic.list_cases()
    messages = list(topic.find_mismatches(cases))
    for message in messages:
        print(f"{topic.name}: {message}", file=sys.stderr)
    return Measurement(f"{topic.name}: mismatches in {len(cases)} cases", len(messages), 0)
