"""What the passes share: symbols, and traversals of the syntax tree.

After linking, every variable, function and class is named by a *symbol* that is unique in the
program, such as "refpca.stats.sums:add_sums.left". No later pass needs to know about scopes.
Builtins, attributes and keywords keep their plain names.
"""

import ast
from collections.abc import Callable, Iterator

type Block = list[ast.stmt]

_NAME_FIELDS: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.alias: "asname",
    ast.FunctionDef: "name",
    ast.ClassDef: "name",
    ast.ExceptHandler: "name",
}


class BundleError(ValueError):
    """The source lacks a name of the profile, or uses a construct that cannot be bundled."""


def is_symbol(name: str) -> bool:
    """Return whether the name belongs to the program, and not to the builtins."""
    return ":" in name


def get_plain_name(symbol: str) -> str:
    """Return the name that a symbol has in the source."""
    return symbol.replace(":", ".").rpartition(".")[2]


def is_special_name(name: str) -> bool:
    """Return whether the interpreter itself looks the name up, as it does `__init__`."""
    return name.startswith("__") and name.endswith("__")


def find_nodes[Node: ast.AST](tree: ast.AST, kind: type[Node]) -> list[Node]:
    """Return every node of a type in the tree."""
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def get_parameters(function: ast.FunctionDef) -> list[ast.arg]:
    """Return all the parameters of a function."""
    signature = function.args
    collectors = [parameter for parameter in (signature.vararg, signature.kwarg) if parameter]
    return signature.args + signature.kwonlyargs + collectors


def get_defined_symbols(statement: ast.stmt) -> list[str]:
    """Return the symbols that a statement in a module or a class defines."""
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
        case ast.Assign(targets) if all(isinstance(x, ast.Name | ast.Tuple) for x in targets):
            return [name.id for target in targets for name in find_nodes(target, ast.Name)]
    return []


def list_classes(program: ast.Module) -> list[ast.ClassDef]:
    """Return the global classes."""
    return [node for node in program.body if isinstance(node, ast.ClassDef)]


def list_exception_classes(program: ast.Module) -> list[ast.ClassDef]:
    """Return the classes that have a base whose name ends in "Error"."""
    return [
        definition
        for definition in list_classes(program)
        if any(ast.unparse(base).endswith("Error") for base in definition.bases)
    ]


def list_attributes(definition: ast.ClassDef) -> list[str]:
    """Return the names of a class's members, and of the attributes that its methods assign."""
    symbols = [symbol for member in definition.body for symbol in get_defined_symbols(member)]
    stores = [x for x in find_nodes(definition, ast.Attribute) if isinstance(x.ctx, ast.Store)]
    return [*map(get_plain_name, symbols), *(node.attr for node in stores)]


def find_strings(tree: ast.AST) -> set[str]:
    """Return the string constants. `getattr` may use any of them as the name of an attribute."""
    return {node.value for node in find_nodes(tree, ast.Constant) if isinstance(node.value, str)}


def iterate_names(tree: ast.AST) -> Iterator[tuple[ast.AST, str, str]]:
    """Yield (node, field, name) for each occurrence of a variable, a function or a class."""
    for node in ast.walk(tree):
        if (field := _NAME_FIELDS.get(type(node))) and (name := getattr(node, field)):
            yield node, field, name


def rename_names(tree: ast.AST, new_names: dict[str, str]) -> None:
    """Replace each name that is a key of `new_names`."""
    for node, field, name in iterate_names(tree):
        setattr(node, field, new_names.get(name, name))
    for statement in find_nodes(tree, ast.Nonlocal):
        statement.names = [new_names.get(name, name) for name in statement.names]


def iterate_blocks(tree: ast.AST) -> Iterator[Block]:
    """Yield every list of statements in the tree. The caller may change each in place."""
    for field in "body", "orelse", "finalbody", "handlers":
        children = getattr(tree, field, None)
        if isinstance(children, list):
            if field != "handlers":
                yield children
            for child in children:
                yield from iterate_blocks(child)


def fill_empty_blocks(tree: ast.AST) -> None:
    """Add `pass` where a removal has left no statement, and the grammar requires one."""
    for node in ast.walk(tree):
        if getattr(node, "body", None) == []:
            vars(node)["body"] = [ast.Pass()]
        if isinstance(node, ast.Try) and not (node.handlers or node.finalbody):
            node.finalbody = [ast.Pass()]


def replace_expressions[Node: ast.AST](tree: Node, replace: Callable[[ast.expr], ast.expr]) -> Node:
    """Apply `replace` to each expression inside the tree, innermost first, and return the tree."""

    def visit_child(child: object) -> object:
        if not isinstance(child, ast.AST):
            return child
        replace_expressions(child, replace)
        return replace(child) if isinstance(child, ast.expr) else child

    for field, value in ast.iter_fields(tree):
        if isinstance(value, list):
            value[:] = map(visit_child, value)
        elif isinstance(value, ast.AST) and value._fields:
            setattr(tree, field, visit_child(value))
    return tree
