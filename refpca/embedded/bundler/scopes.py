"""Giving each name in a module its symbol.

A global function or a method is treated as one scope, with all that is nested in it. Equal names
get equal symbols there, so each nested scope hides the same names as it does in the source.
"""

import ast
import builtins

from .syntax import get_defined_symbols, get_parameters, iterate_names, rename_names


def resolve_names(module: ast.Module, module_name: str, imports: dict[str, str]) -> dict[str, str]:
    """Rename in place, and return the symbol of each global name. `imports` has those imported."""
    symbols = imports | _declare_names(module.body, module_name + ":")
    for statement in module.body:
        if isinstance(statement, ast.ClassDef):
            statement.name = symbols[statement.name]
            for expression in statement.bases + statement.decorator_list:
                rename_names(expression, symbols)
            members = _declare_names(statement.body, statement.name + ".")
            for member in statement.body:
                _resolve_statement(member, symbols | members, symbols)
        else:
            _resolve_statement(statement, symbols, symbols)
    return symbols


def _declare_names(block: list[ast.stmt], prefix: str) -> dict[str, str]:
    return {name: prefix + name for statement in block for name in get_defined_symbols(statement)}


def _resolve_statement(
    statement: ast.stmt, enclosing_symbols: dict[str, str], global_symbols: dict[str, str]
) -> None:
    """A method's decorators and defaults see the members of its class, and its body does not."""
    if not isinstance(statement, ast.FunctionDef):
        rename_names(statement, enclosing_symbols)
        return
    signature = statement.args
    for expression in [*statement.decorator_list, *signature.defaults, *signature.kw_defaults]:
        if expression:
            rename_names(expression, enclosing_symbols)
    statement.name = enclosing_symbols[statement.name]
    parameters = get_parameters(statement)
    body = ast.Module(statement.body)
    variables = {
        name
        for node, _, name in iterate_names(body)
        if not isinstance(getattr(node, "ctx", None), ast.Load) and not hasattr(builtins, name)
    }
    local_names = variables - set(global_symbols) | {parameter.arg for parameter in parameters}
    symbols = global_symbols | {name: f"{statement.name}.{name}" for name in local_names}
    for node in [*parameters, body]:
        rename_names(node, symbols)
