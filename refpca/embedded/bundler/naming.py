"""Giving each symbol its final name. MicroPython keeps every distinct name in the heap."""

import ast
import builtins
import io
import keyword
from collections.abc import Container, Iterator
from itertools import count, product
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from . import syntax
from .interface import Interface
from .syntax import find_nodes, get_defined_symbols, get_plain_name, is_special_name, list_classes

_BUILTIN_TYPES = (bytes, dict, float, int, list, property, set, str, io.TextIOWrapper, OSError)
_BUILTIN_ATTRIBUTES = frozenset(name for kind in _BUILTIN_TYPES for name in dir(kind))


def shorten_names(program: ast.Module, interface: Interface) -> None:
    """Replace the symbols by identifiers, and shorten the names of private attributes.

    Globals reuse the names of attributes, and each function those of the other functions' locals.
    """
    attribute_names = _shorten_attributes(program, interface)
    names = _find_named_parameters(program, interface)
    names |= _choose_global_names(program, interface, {*names.values()})
    members = [member for definition in list_classes(program) for member in definition.body]
    for symbol in [symbol for member in members for symbol in get_defined_symbols(member)]:
        names[symbol] = attribute_names.get(get_plain_name(symbol), get_plain_name(symbol))
    for function in program.body + members:
        if isinstance(function, ast.FunctionDef):
            # Only the names of parameters are stored, so they get the first ones.
            used = [parameter.arg for parameter in find_nodes(function, ast.arg)]
            used += [name for _, _, name in syntax.iterate_names(function)]
            unnamed = [x for x in dict.fromkeys(used) if syntax.is_symbol(x) and x not in names]
            taken = {names.get(name) for name in used}
            names.update(zip(unnamed, _generate_names(ascii_lowercase, taken)))
    syntax.rename_names(program, names)


def _shorten_attributes(program: ast.Module, interface: Interface) -> dict[str, str]:
    """Shorten each private attribute where it is used, and return the new names by the old.

    Attributes are told apart by name alone. So `count` is never private: lists have one too.
    """
    nodes = find_nodes(program, ast.Attribute)
    fixed = syntax.find_strings(program) | interface.attributes | _BUILTIN_ATTRIBUTES
    defined = [
        x for definition in list_classes(program) for x in syntax.list_attributes(definition)
    ]
    private = dict.fromkeys(x for x in defined if x not in fixed and not is_special_name(x))
    names = dict(zip(private, _generate_names(ascii_uppercase, fixed | {x.attr for x in nodes})))
    for node in nodes:
        node.attr = names.get(node.attr, node.attr)
    return names


def _choose_global_names(
    program: ast.Module, interface: Interface, taken: set[str]
) -> dict[str, str]:
    """Return a name for each global symbol. A parameter would hide one that is `taken`."""
    classes = syntax.list_exception_classes(program) + interface.classes  # `repr` shows these.
    symbols = {get_plain_name(definition.name): definition.name for definition in classes}
    names = {symbol: name for name, symbol in symbols.items()} | interface.exports
    # In the body of a class, a member would hide a global of the same name.
    class_level_symbols = {
        name.id
        for definition in list_classes(program)
        for member in definition.body
        for part in [getattr(member, "args", member), *getattr(member, "decorator_list", [])]
        for name in find_nodes(part, ast.Name)
    }
    shared_names = _generate_names(ascii_uppercase, taken | {*names.values()})
    unshared_names = _generate_names("_", {"_"})
    for symbol in [symbol for node in program.body for symbol in get_defined_symbols(node)]:
        if symbol not in names:
            names[symbol] = next(unshared_names if symbol in class_level_symbols else shared_names)
    return names


def _find_named_parameters(program: ast.Module, interface: Interface) -> dict[str, str]:
    """Return the parameters that a user or the program may pass by keyword, with their names."""
    keywords = {x.arg for x in find_nodes(program, ast.keyword)} | syntax.find_strings(program)
    public_methods = {
        member
        for definition in interface.classes
        for member in find_nodes(definition, ast.FunctionDef)
        if get_plain_name(member.name) in {"__init__", *interface.attributes}
    }
    return {
        parameter.arg: get_plain_name(parameter.arg)
        for function in find_nodes(program, ast.FunctionDef)
        for parameter in syntax.get_parameters(function)
        if function in public_methods
        or function.name in interface.exports
        or get_plain_name(parameter.arg) in keywords
    }


def _generate_names(initials: str, taken: Container[str | None]) -> Iterator[str]:
    """Yield the identifiers that start with one of the `initials`, shortest first."""
    for length in count():
        for name in map("".join, product(initials, *[ascii_letters] * length)):
            if not (name in taken or keyword.iskeyword(name) or hasattr(builtins, name)):
                yield name
