"""Replacing the text of error messages by numbers, which the bundle's header explains."""

import ast
import re

from .syntax import find_nodes, get_plain_name, list_exception_classes

_BUILTIN_ERRORS = ("ValueError", "OverflowError")  # Their only argument is a message.
_PLACEHOLDER_PREFIX = "message: "


def remove_messages(program: ast.Module) -> None:
    """Give each `raise` a placeholder for its text, and remove the exception types' methods."""
    error_types = {*_BUILTIN_ERRORS}
    for definition in list_exception_classes(program):
        error_types.add(definition.name)
        definition.body = []
    for function in find_nodes(program, ast.FunctionDef):
        caught_names = {handler.name for handler in find_nodes(function, ast.ExceptHandler)}
        for statement in find_nodes(function, ast.Raise):
            match statement.exc:
                case ast.Call(ast.Call(ast.Name("type"), [ast.Name(name)])) if name in caught_names:
                    statement.exc = statement.cause = None  # `type(error)(...)` only rewords it.
                case ast.Call(ast.Name(kind), [_, *_] as arguments) if kind in error_types:
                    names = {node.id for x in arguments for node in find_nodes(x, ast.Name)}
                    if names & caught_names:  # It only rewords the error that it caught.
                        statement.exc = statement.cause = None
                    elif not any(name.startswith(_PLACEHOLDER_PREFIX) for name in names):
                        values = _find_latest_values(function, statement.lineno)
                        parts = filter(None, (_describe_text(x, values) for x in arguments))
                        text = f"{get_plain_name(kind)}: {'; '.join(parts)}"
                        arguments[:] = [ast.Name(_PLACEHOLDER_PREFIX + text)]


def assign_message_numbers(program: ast.Module) -> list[str]:
    """Replace the remaining placeholders by 1, 2, 3, ..., and return their texts in that order."""
    numbers: dict[str, int] = {}
    for call in find_nodes(program, ast.Call):
        match call.args:
            case [ast.Name(text)] if text.startswith(_PLACEHOLDER_PREFIX):
                call.args = [ast.Constant(numbers.setdefault(text, len(numbers) + 1))]
    return [text.removeprefix(_PLACEHOLDER_PREFIX) for text in numbers]


def _find_latest_values(function: ast.FunctionDef, line: int) -> dict[str, ast.expr]:
    """Return the last value that each variable is assigned before a line."""
    assignments = sorted(find_nodes(function, ast.Assign), key=lambda node: node.lineno)
    return {ast.unparse(x.targets[0]): x.value for x in assignments if x.lineno <= line}


def _describe_text(node: ast.expr, values: dict[str, ast.expr]) -> str:
    """Return the text that an expression builds, with {code} for each part that varies."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), arguments):
            parts = (_describe_text(argument, {}) for argument in arguments)
            return re.sub(r"\{[^{}]*\}", lambda _: next(parts, ""), template)
        case ast.Name(symbol) if symbol in values:
            return _describe_text(values[symbol], {})
    code = re.sub(r"[\w.]+:[\w.]+", lambda match: get_plain_name(match[0]), ast.unparse(node))
    return "{" + code + "}"
