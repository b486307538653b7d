"""The names that users of a bundle see. No pass may remove or shorten them."""

import ast
from dataclasses import dataclass

from .linker import SUPPORT_MODULE
from .sources import list_public_names
from .syntax import find_nodes, get_plain_name, list_attributes, list_classes


@dataclass
class Interface:
    """The public name of each exported symbol, the public classes, and their public attributes."""

    exports: dict[str, str]
    classes: list[ast.ClassDef]
    attributes: set[str]


def find_interface(
    program: ast.Module, exports: dict[str, str], attributes: tuple[str, ...]
) -> Interface:
    """Return the interface, and remove the return annotations from which it is read.

    A class is public if the library exports it, a public function returns it, or a public class
    names it as a base or in a decorator. Without `attributes`, only a leading "_" hides one.
    """
    unvisited = list_classes(program)
    interface = Interface(exports | {SUPPORT_MODULE + ":__getattr__": "__getattr__"}, [], set())
    pending = [node for node in program.body if getattr(node, "name", "") in exports]
    pending += [x for x in unvisited if get_plain_name(x.name) in list_public_names()]
    while pending:
        node = pending.pop()
        types: list[ast.expr] = []
        if isinstance(node, ast.FunctionDef) and node.returns:
            types = [node.returns]
        elif isinstance(node, ast.ClassDef) and node in unvisited:
            unvisited.remove(node)
            interface.classes.append(node)
            names = set(attributes) or {x for x in list_attributes(node) if not x.startswith("_")}
            interface.attributes |= names
            pending += [x for x in node.body if get_plain_name(getattr(x, "name", "")) in names]
            types = node.bases + node.decorator_list
        type_names = {get_plain_name(x.id) for kind in types for x in find_nodes(kind, ast.Name)}
        pending += [x for x in unvisited if get_plain_name(x.name) in type_names]
    for function in find_nodes(program, ast.FunctionDef):
        function.returns = None
    return interface


def add_attribute_errors(interface: Interface) -> None:
    """Make the error for an absent attribute of a public class name the profile to use."""
    for definition in interface.classes:
        if not definition.bases and "__getattr__" not in list_attributes(definition):
            target = ast.Name(definition.name + ".__getattr__", ast.Store())
            value = ast.Name(SUPPORT_MODULE + ":reject_attribute")
            definition.body.append(ast.Assign([target], value, lineno=0))
