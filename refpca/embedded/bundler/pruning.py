"""Removing the definitions that no public name reaches."""

import ast
from collections import defaultdict

from . import syntax
from .interface import Interface
from .syntax import get_defined_symbols, get_plain_name, is_special_name


def prune_program(program: ast.Module, interface: Interface) -> None:
    """Remove unreachable definitions and unread assignments, until none is left."""
    while _remove_unread_assignments(program, _remove_unreachable_definitions(program, interface)):
        pass


def _remove_unreachable_definitions(program: ast.Module, interface: Interface) -> set[str]:
    """Keep each global that is read, and each member of a kept class whose name is read.

    Return all that is read: symbols, attribute names, and strings, which `getattr` may receive.
    """
    definitions = defaultdict(list)
    for statement in program.body:
        for symbol in get_defined_symbols(statement):
            definitions[symbol].append(statement)
    read_names = {*interface.exports, *interface.attributes}
    reached: set[ast.stmt] = set()
    members: list[ast.stmt] = []  # Of the classes reached so far.
    pending = [statement for statement in program.body if not get_defined_symbols(statement)]
    while True:
        pending += [x for symbol in read_names & set(definitions) for x in definitions.pop(symbol)]
        for member in members:
            names = map(get_plain_name, get_defined_symbols(member))
            is_read = any(name in read_names or is_special_name(name) for name in names)
            if is_read or read_names.intersection(get_defined_symbols(member)):
                pending.append(member)
        if not (pending := [statement for statement in pending if statement not in reached]):
            break
        reached.update(pending)
        for statement in pending:
            if isinstance(statement, ast.ClassDef):
                members += statement.body
                read_names.update(
                    *map(_find_read_names, statement.bases + statement.decorator_list)
                )
            else:
                read_names |= _find_read_names(statement)
    for body in [program.body] + [definition.body for definition in syntax.list_classes(program)]:
        body[:] = [statement for statement in body if statement in reached]
    return read_names


def _find_read_names(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Load() | ast.Del()) | ast.Attribute(_, name, ast.Load()):
                names.add(name)
            case ast.AugAssign(ast.Name(name) | ast.Attribute(_, name)) | ast.Constant(str(name)):
                names.add(name)
    return names


def _remove_unread_assignments(program: ast.Module, read_names: set[str]) -> bool:
    """Remove each assignment in a function that is never read. Return whether there was one."""
    is_changed = False
    for function in syntax.find_nodes(program, ast.FunctionDef):
        for block in syntax.iterate_blocks(function):
            for statement in block[:]:
                match statement:
                    case ast.Assign([ast.Name(name) | ast.Attribute(_, name)], value):
                        if name not in read_names and not _has_side_effects(value):
                            block.remove(statement)
                            is_changed = True
    return is_changed


def _has_side_effects(expression: ast.expr) -> bool:
    """Return whether it may have any: whether it binds, yields, or calls more than `str.format`."""
    for node in ast.walk(expression):
        match node:
            case ast.Call(ast.Attribute(ast.Constant(), "format")):
                pass
            case ast.Call() | ast.NamedExpr() | ast.Yield() | ast.YieldFrom():
                return True
    return False
