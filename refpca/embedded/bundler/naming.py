"""Giving each symbol its final name. MicroPython keeps every distinct name in the heap."""

import ast
import builtins
import io
import keyword
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import chain, count, product
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from .interface import Interface
from .sources import PACKAGE
from .syntax import (
    find_nodes,
    find_strings,
    get_defined_symbols,
    get_parameters,
    get_plain_name,
    is_special_name,
    is_symbol,
    list_attributes,
    list_classes,
    list_exception_classes,
    list_nodes,
)

# The field that holds a symbol, in each kind of node.
_SYMBOL_FIELDS: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.ClassDef: "name",
    ast.ExceptHandler: "name",
    ast.alias: "asname",
}

_BUILTIN_TYPES = (bytes, dict, float, int, list, property, set, str, io.TextIOWrapper, OSError)
_BUILTIN_ATTRIBUTES = frozenset(name for kind in _BUILTIN_TYPES for name in dir(kind))

# The names of these methods are in the firmware's read-only memory, and so cost no heap.
_FIRMWARE_NAMES = """
    add append center clear close copy count decode difference difference_update discard encode
    endswith extend find flush from_bytes fromkeys get index insert intersection isalpha isdigit
    intersection_update isdisjoint islower isspace issubset issuperset isupper items join keys lower
    lstrip partition pop popitem read readinto readline readlines remove replace reverse rfind
    rindex rpartition rsplit rstrip seek send sep setdefault sort split splitlines start startswith
    step stop strip symmetric_difference symmetric_difference_update tell throw to_bytes union
    update upper values write
""".split()  # noqa: SIM905


def shorten_names(program: ast.Module, interface: Interface) -> None:
    """Replace the symbols by identifiers, and shorten the names of private attributes.

    Globals reuse the names of attributes, and each function those of the other functions' locals.
    """
    parameter_names = _find_named_parameters(program, interface)
    reserved = {
        *interface.exports.values(),
        *parameter_names.values(),
        *dir(import_module(PACKAGE)),
    }
    attribute_names = _rename_attributes(program, interface, reserved)
    names = parameter_names | _choose_global_names(program, interface, reserved)

    units = list(program.body)  # Each has its own locals.
    for definition in list_classes(program):
        units.remove(definition)
        units += definition.body
        for member in definition.body:
            for symbol in get_defined_symbols(member):
                plain_name = get_plain_name(symbol)
                names[symbol] = attribute_names.get(plain_name, plain_name)
    for unit in units:
        # Only the names of parameters are stored, so they get the first ones.
        parameters = [parameter.arg for parameter in find_nodes(unit, ast.arg)]
        symbols = dict.fromkeys(parameters + [symbol for _, _, symbol in _iterate_symbols(unit)])
        taken = [names[symbol] for symbol in symbols if symbol in names]
        unnamed = [symbol for symbol in symbols if symbol not in names]
        _rename_symbols(unit, names | dict(zip(unnamed, _generate_names(ascii_lowercase, taken))))
    _rename_symbols(program, names)


def _rename_attributes(
    program: ast.Module, interface: Interface, reserved: set[str]
) -> dict[str, str]:
    """Shorten each private attribute where it is used, and return the new names by the old."""
    attributes = find_nodes(program, ast.Attribute)
    fixed = find_strings(program) | interface.attributes | _BUILTIN_ATTRIBUTES
    defined = [name for definition in list_classes(program) for name in list_attributes(definition)]
    private = [name for name in defined if name not in fixed and not is_special_name(name)]
    taken = reserved | find_strings(program) | interface.attributes | {x.attr for x in attributes}
    candidates = chain(_FIRMWARE_NAMES, _generate_names(ascii_uppercase, ()))
    new_names = dict(zip(dict.fromkeys(private), (x for x in candidates if x not in taken)))
    for node in attributes:
        node.attr = new_names.get(node.attr, node.attr)
    return new_names


def _choose_global_names(
    program: ast.Module, interface: Interface, reserved: set[str]
) -> dict[str, str]:
    """Return a name for each global symbol, preferring those that cost no further heap."""
    visible_classes = list_exception_classes(program) + interface.classes  # `repr` shows these.
    symbols = {get_plain_name(definition.name): definition.name for definition in visible_classes}
    names = {symbol: name for name, symbol in symbols.items()} | interface.exports
    attributes = {node.attr for node in find_nodes(program, ast.Attribute)}
    free_names = sorted({*_FIRMWARE_NAMES, *attributes} - reserved - set(dir(builtins)))
    free_names = [name for name in free_names if not name.startswith("_")]
    shared_names = chain(free_names, _generate_names(ascii_uppercase, [*reserved, *free_names]))
    # In the body of a class, a member would hide a global of the same name.
    class_level_symbols = {
        name.id
        for definition in list_classes(program)
        for member in definition.body
        for part in _list_class_level_parts(member)
        for name in find_nodes(part, ast.Name)
    }
    unshared_names = (f"_{number}" for number in count())
    for statement in program.body:
        for symbol in get_defined_symbols(statement):
            if symbol not in names:
                names[symbol] = next(
                    unshared_names if symbol in class_level_symbols else shared_names
                )
    return names


def _list_class_level_parts(member: ast.stmt) -> list[ast.AST]:
    """Return what is evaluated of a member while its class is being defined."""
    if isinstance(member, ast.FunctionDef):
        return [member.args, *member.decorator_list]
    return [member]


def _find_named_parameters(program: ast.Module, interface: Interface) -> dict[str, str]:
    """Return the parameters that a user or the program may pass by keyword, with their names."""
    keywords = {node.arg for node in find_nodes(program, ast.keyword)}
    has_keyword_dictionaries = None in keywords
    strings = find_strings(program)
    methods = {member for definition in list_classes(program) for member in definition.body}
    names = {}
    for function in find_nodes(program, ast.FunctionDef):
        name = get_plain_name(function.name)
        if function in methods and is_special_name(name):
            is_public = any(function in definition.body for definition in interface.classes)
        elif function in methods:
            is_public = name in interface.attributes
        else:
            is_public = function.name in interface.exports
        for parameter in get_parameters(function):
            plain_name = get_plain_name(parameter.arg)
            is_keyword = plain_name in keywords or parameter in function.args.kwonlyargs
            if is_public or is_keyword or (has_keyword_dictionaries and plain_name in strings):
                names[parameter.arg] = plain_name
    return names


def _generate_names(initials: str, taken: Iterable[str]) -> Iterator[str]:
    """Yield the identifiers that start with one of the `initials`, shortest first."""
    reserved = {*taken, *keyword.kwlist, *dir(builtins), *_FIRMWARE_NAMES}
    for length in count():
        for letters in product(initials, *[ascii_letters] * length):
            if (name := "".join(letters)) not in reserved:
                yield name


def _iterate_symbols(tree: ast.AST) -> Iterator[tuple[ast.AST, str, str]]:
    """Yield (node, field, symbol) for each occurrence of a symbol."""
    for node in list_nodes(tree):
        field = _SYMBOL_FIELDS.get(type(node), "")
        name = getattr(node, field, None)
        if name and is_symbol(name):
            yield node, field, name


def _rename_symbols(tree: ast.AST, names: dict[str, str]) -> None:
    for node, field, symbol in _iterate_symbols(tree):
        setattr(node, field, names[symbol])
    for statement in find_nodes(tree, ast.Nonlocal):
        statement.names = [names.get(symbol, symbol) for symbol in statement.names]
