"""Giving each name in a module its symbol, by Python's rules of scope."""

import ast
from collections import ChainMap
from collections.abc import Iterable, Iterator
from itertools import count

from .syntax import BundleError, get_parameters

COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

type Scope = ChainMap[str, str]  # From a plain name to its symbol.


def resolve_names(module: ast.Module, module_name: str, imports: dict[str, str]) -> dict[str, str]:
    """Rename in place, and return the symbol of each global name. `imports` has those imported."""
    prefix = module_name + ":"
    symbols = imports | {name: prefix + name for name in _iterate_bound_names(module.body)}
    _Resolver().visit_nodes(module.body, ChainMap(symbols), prefix)
    return symbols


def _iterate_bound_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the names that the nodes bind in their own scope."""
    for node in nodes:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store()):
                yield name
            case ast.Lambda():
                pass
            case ast.comprehension(_, iterable, conditions):  # Only `:=` binds outside it.
                yield from _iterate_bound_names([iterable, *conditions])
            case ast.Global():
                raise BundleError("the bundler does not support the statement `global`")
            case _:
                if isinstance(node, ast.ExceptHandler) and node.name:
                    yield node.name
                yield from _iterate_bound_names(ast.iter_child_nodes(node))


class _Resolver:
    def __init__(self) -> None:
        self.anonymous_scope_numbers = count()

    def visit_nodes(self, nodes: Iterable[ast.AST | None], scope: Scope, prefix: str) -> None:
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.Lambda):
                self.visit_function(node, scope, prefix, scope)
            elif isinstance(node, ast.ClassDef):
                self.visit_class(node, scope, prefix)
            elif isinstance(node, COMPREHENSIONS):
                self.visit_comprehension(node, scope, prefix)
            elif isinstance(node, ast.Name):
                node.id = scope.get(node.id, node.id)
            elif isinstance(node, ast.Nonlocal):
                node.names = [scope[name] for name in node.names]
            elif node:
                if isinstance(node, ast.ExceptHandler) and node.name:
                    node.name = scope[node.name]
                self.visit_nodes(ast.iter_child_nodes(node), scope, prefix)

    def visit_function(
        self, function: ast.FunctionDef | ast.Lambda, scope: Scope, prefix: str, closure: Scope
    ) -> None:
        """`closure` is what the body sees. For a method, it lacks the names in the class."""
        self.visit_nodes([*function.args.defaults, *function.args.kw_defaults], scope, prefix)
        body: list[ast.AST]
        if isinstance(function, ast.FunctionDef):
            self.visit_nodes(function.decorator_list, scope, prefix)
            function.name = scope[function.name]
            prefix = function.name + "."
            body = list(function.body)
        else:
            prefix += f"{next(self.anonymous_scope_numbers)}."
            body = [function.body]
        parameters = get_parameters(function)
        names = {parameter.arg for parameter in parameters} | set(_iterate_bound_names(body))
        for statement in body:
            if isinstance(statement, ast.Nonlocal):
                names -= set(statement.names)
        for parameter in parameters:
            parameter.arg = prefix + parameter.arg
        self.visit_nodes(body, closure.new_child({name: prefix + name for name in names}), prefix)

    def visit_class(self, definition: ast.ClassDef, scope: Scope, prefix: str) -> None:
        self.visit_nodes(definition.bases + definition.decorator_list, scope, prefix)
        definition.name = scope[definition.name]
        prefix = definition.name + "."
        members = {name: prefix + name for name in _iterate_bound_names(definition.body)}
        class_scope = scope.new_child(members)
        for member in definition.body:
            if isinstance(member, ast.FunctionDef):
                self.visit_function(member, class_scope, prefix, scope)
            else:
                self.visit_nodes([member], class_scope, prefix)

    def visit_comprehension(
        self,
        node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp,
        scope: Scope,
        prefix: str,
    ) -> None:
        first = node.generators[0]
        self.visit_nodes([first.iter], scope, prefix)  # It is evaluated in the enclosing scope.
        prefix += f"{next(self.anonymous_scope_numbers)}."
        names = _iterate_bound_names(generator.target for generator in node.generators)
        inner_scope = scope.new_child({name: prefix + name for name in names})
        others = [child for child in ast.iter_child_nodes(node) if child is not first]
        self.visit_nodes([first.target, *first.ifs, *others], inner_scope, prefix)
