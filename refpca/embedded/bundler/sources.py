"""Reading the library's modules as MicroPython sees them."""

import ast
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.resources.abc import Traversable
from importlib.util import resolve_name

from .syntax import Block, BundleError, find_nodes, iterate_blocks, replace_expressions

PACKAGE = "refpca"
FIRMWARE_MODULES = frozenset(
    {"array", "builtins", "errno", "gc", "json", "math", "os", "struct", "sys"}
)
PLATFORM_FLAGS = {"MICROPYTHON": True, "TYPE_CHECKING": False}
# The prefixes of the special methods for `pickle`, `copy`, `dir`, notebooks and scikit-learn.
HOST_PROTOCOLS = (
    *("__reduce", "__getstate", "__setstate", "__copy", "__deepcopy"),
    *("__dir__", "_repr_", "__sklearn"),
)


def is_internal(module_name: str) -> bool:
    """Return whether the module is part of the library."""
    return module_name.partition(".")[0] == PACKAGE


def list_public_names() -> list[str]:
    """Return the names that the library exports."""
    return dir(import_module(PACKAGE))


def find_source_file(module_name: str) -> Traversable:
    """Return a module's file, in a checkout, an installed wheel or a zip file."""
    parts = module_name.split(".")[1:]
    path = files(PACKAGE).joinpath(*parts)
    return path / "__init__.py" if path.is_dir() else files(PACKAGE) / ("/".join(parts) + ".py")


def read_module(module_name: str) -> ast.Module:
    """Return a module's executable code on MicroPython, with absolute imports."""
    file = find_source_file(module_name)
    package = module_name if file.name == "__init__.py" else module_name.rpartition(".")[0]
    module = strip_module(ast.parse(file.read_text("utf-8")))
    for node in find_nodes(module, ast.ImportFrom):
        node.module = resolve_name("." * node.level + (node.module or ""), package)
        node.level = 0
    return module


def strip_module(module: ast.Module) -> ast.Module:
    """Remove annotations, docstrings and CPython's branches, and rewrite f-strings as calls.

    Return annotations stay until `interface.find_interface` has read them.
    """
    for block in iterate_blocks(module):
        block[:] = _strip_block(block)
    for parameter in find_nodes(module, ast.arg):
        parameter.annotation = None
    return replace_expressions(module, _convert_f_string)


def _strip_block(block: Block) -> Block:
    result: Block = []
    for statement in block:
        match statement:
            case ast.If(test, body, orelse) if (value := _evaluate_flag(test)) is not None:
                result += _strip_block(body if value else orelse)
            case ast.AnnAssign(target, _, initial_value):
                if initial_value:
                    result.append(ast.Assign([target], initial_value, lineno=statement.lineno))
            case ast.Expr(ast.Constant()) | ast.Assign([ast.Name("__lazy_modules__")]):
                pass
            case ast.FunctionDef(name) if name.startswith(HOST_PROTOCOLS):
                pass
            case _:
                result.append(statement)
        if result and isinstance(result[-1], ast.Return | ast.Raise):
            break
    return result


def _evaluate_flag(test: ast.expr) -> bool | None:
    """Return the value of a condition that starts with a platform flag, if that decides it."""
    match test:
        case ast.Name(name):
            return PLATFORM_FLAGS.get(name)
        case ast.UnaryOp(ast.Not(), operand) if (value := _evaluate_flag(operand)) is not None:
            return not value
        case ast.BoolOp(operator, [first, *_]):
            value = _evaluate_flag(first)
            return value if value == isinstance(operator, ast.Or) else None
    return None


def _convert_f_string(node: ast.expr) -> ast.expr:
    """Return "...".format(...), to which MicroPython's compiler also turns an f-string."""
    if not isinstance(node, ast.JoinedStr):
        return node
    template = ""
    arguments: list[ast.expr] = []
    for part in node.values:
        match part:
            case ast.Constant(str(text)):
                template += text.replace("{", "{{").replace("}", "}}")
            case ast.FormattedValue(value, conversion, specification):
                template += "{" if conversion < 0 else "{!" + chr(conversion)
                arguments.append(value)
                match specification:  # It is an f-string too, and has been converted already.
                    case ast.Constant(str(text)):
                        template += ":" + text
                    case ast.Call(ast.Attribute(ast.Constant(str(text))), nested_arguments):
                        template += ":" + text
                        arguments += nested_arguments
                template += "}"
    if not arguments:
        return ast.Constant(template.format())
    return ast.Call(ast.Attribute(ast.Constant(template), "format", ast.Load()), arguments, [])


def get_imported_modules(statement: ast.AST) -> list[str]:
    """Return the modules that a statement imports."""
    match statement:
        case ast.Import(aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(str(module_name)):
            return [module_name]
    return []


@cache
def list_dependencies(module_name: str) -> tuple[str, ...]:
    """Return the modules that importing this one loads, in order, and itself last."""
    names: list[str] = []
    if is_internal(module_name):
        if not find_source_file(module_name).is_file():
            raise BundleError(f"there is no module {module_name}")
        for statement in read_module(module_name).body:
            for imported in get_imported_modules(statement):
                names += list_dependencies(imported)
    return tuple(dict.fromkeys([*names, module_name]))


def is_portable(module_name: str) -> bool:
    """Return whether a module needs only the library and what MicroPython's firmware has."""
    dependencies = list_dependencies(module_name)
    return all(is_internal(name) or name in FIRMWARE_MODULES for name in dependencies)
