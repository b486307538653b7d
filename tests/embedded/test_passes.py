"""Stripping, pruning and shortening on small programs: each must still compute the same value."""

import ast

import pytest

from refpca.embedded.bundler.interface import Interface
from refpca.embedded.bundler.naming import shorten_names
from refpca.embedded.bundler.pruning import prune_program
from refpca.embedded.bundler.scopes import resolve_names
from refpca.embedded.bundler.sources import strip_module
from refpca.embedded.bundler.syntax import fill_empty_blocks

PROGRAMS = {
    "a comprehension variable hides a global": """
size = 5
def main():
    return [size for size in range(3)], size
""",
    "a parameter hides a global that is its default": """
size = 5
def get_size(size=size):
    return size
def main():
    return get_size(), get_size(size=2)
""",
    "a keyword is a short name": """
offset = 5
def add_offset(A):
    return A + offset
def main():
    return add_offset(A=1)
""",
    "a member has the name of a global": """
def read_size():
    return 5
initial = 3
class Box:
    def read_size(self):
        return read_size()
    def read_default(self, value=initial):
        return value
def main():
    return Box().read_size(), Box().read_default()
""",
    "a closure assigns a variable": """
def main():
    total = 0
    def add_value(value):
        nonlocal total
        total += value
    add_value(value=2)
    return total
""",
    "a string names an attribute": """
class Box:
    def __init__(self):
        self.size = 5
def main():
    return [getattr(Box(), name) for name in ["size"]]
""",
    "an unread assignment has a side effect": """
def main():
    values = [1, 2]
    unread = values.pop()
    if values:
        message = f"{values}"
    return values
""",
    "an f-string has nested fields": """
def main():
    width = 7
    return f"{{{1 / 3:{width}.2f}}} {'a'!r}"
""",
}


def bundle_source(source):
    program = strip_module(ast.parse(source))
    interface = Interface({resolve_names(program, "test", {})["main"]: "main"}, [], set())
    prune_program(program, interface)
    shorten_names(program, interface)
    fill_empty_blocks(program)
    return ast.unparse(program)


def run_main(source, **namespace):
    exec(source, namespace)
    return namespace["main"]()


@pytest.mark.parametrize("source", PROGRAMS.values(), ids=PROGRAMS)
def test_the_result_is_unchanged(source):
    assert run_main(bundle_source(source)) == run_main(source)


@pytest.mark.parametrize(
    "condition", ["MICROPYTHON", "not MICROPYTHON and x", "MICROPYTHON or x", "MICROPYTHON and x"]
)
@pytest.mark.parametrize("x", [False, True])
def test_micropython_takes_the_same_branch(condition, x):
    source = f"def main():\n if {condition}:\n  return 1\n return 2"
    flags = {"MICROPYTHON": True, "x": x}
    assert run_main(bundle_source(source), **flags) == run_main(source, **flags)


def test_unreachable_code_is_removed():
    source = """
def compute_unused(): return 101
class Box:
    def __init__(self): self.unread = 102
    def read_unused(self): return compute_unused()
def main():
    "103"
    if not MICROPYTHON and Box():
        return 104
    return Box() and 105
"""
    constants = [x for x in ast.walk(ast.parse(bundle_source(source))) if type(x) is ast.Constant]
    assert [constant.value for constant in constants] == [105]
