"""Joining modules into one program, in which each import is replaced by the symbol it names."""

import ast

from .profiles import Profile
from .scopes import resolve_names
from .sources import get_imported_modules, is_internal, is_portable, list_public_names, read_module
from .syntax import BundleError, iterate_blocks, list_classes, replace_expressions

# The only code of a bundle that does not come from the library. `OmittedFeature` is a class, so
# that it can also stand in `isinstance` and in `except`.
SUPPORT_MODULE = "refpca.support"
OMITTED_FEATURE = SUPPORT_MODULE + ":OmittedFeature"
_SUPPORT_SOURCE = """
MESSAGE = {message!r}

class OmittedFeature(Exception):
    def __init__(*arguments, **keywords):
        raise NotImplementedError(MESSAGE)

def __getattr__(name):
    raise AttributeError(name + " is " + MESSAGE)

def reject_attribute(owner, name):
    if hasattr(type(owner), name):  # CPython also calls this after a property has raised.
        return getattr(type(owner), name).fget(owner)
    __getattr__(name)
"""

# MicroPython finds a built-in name only after a failed search of all globals, which are many in a
# bundle. So those that loops call are linked like imports.
_LINKED_BUILTINS = ("abs", "float", "int", "isinstance", "len", "max", "min", "sum", "zip")


class Linker:
    """`program` holds the linked modules, each after those that it imports at its top."""

    def __init__(self, profile: Profile) -> None:
        self.program = ast.Module([], [])
        self._profile = profile
        self._module_symbols: dict[str, dict[str, str]] = {}
        self._external_symbols: set[str] = set()
        message = f"not in the {profile.name} bundle: {profile.advice}"
        self._add_module(SUPPORT_MODULE, ast.parse(_SUPPORT_SOURCE.format(message=message)))

    def import_symbol(self, module_name: str, name: str) -> str:
        """Link a module if that has not been done, and return the symbol of one of its names."""
        if self._is_omitted(module_name, name):
            return OMITTED_FEATURE
        if not is_internal(module_name):
            symbol = f"{module_name}:{name}"
            if symbol not in self._external_symbols:
                self._external_symbols.add(symbol)
                self.program.body.insert(
                    0, ast.ImportFrom(module_name, [ast.alias(name, symbol)], 0)
                )
            return symbol
        if module_name not in self._module_symbols:
            self._add_module(module_name, read_module(module_name))
        if name not in self._module_symbols[module_name]:
            raise BundleError(f"{module_name} does not define {name} on MicroPython")
        return self._module_symbols[module_name][name]

    def _is_omitted(self, module_name: str, name: str) -> bool:
        # A constant stays, so that no value changes. `PCA` is upper case too, but is a class.
        is_constant = name.isupper() and name not in list_public_names()
        return not is_portable(module_name) or (
            self._profile.omits_module(module_name) and not is_constant
        )

    def _add_module(self, module_name: str, module: ast.Module) -> None:
        """Append a stripped module, after all that it imports."""
        imports = {name: self.import_symbol("builtins", name) for name in _LINKED_BUILTINS}
        external_modules: set[str] = set()
        deferred: dict[str, tuple[str, str]] = {}  # Imports in functions, which may be circular.
        for block in iterate_blocks(module):
            for index, statement in enumerate(block):
                match statement:
                    case ast.Import():
                        external_modules.update(get_imported_modules(statement))
                    case ast.ImportFrom(str(source), aliases) if block is module.body:
                        for x in aliases:
                            imports[x.asname or x.name] = self.import_symbol(source, x.name)
                    case ast.ImportFrom(str(source), [x, *_]) if self._is_omitted(source, x.name):
                        block[index:] = [ast.Raise(ast.Name(OMITTED_FEATURE), lineno=0)]
                    case ast.ImportFrom(str(source), aliases):
                        for x in aliases:
                            imports[x.asname or x.name] = f"{source}:{x.name}"
                            deferred[f"{source}:{x.name}"] = source, x.name
            block[:] = [statement for statement in block if not get_imported_modules(statement)]
        self._module_symbols[module_name] = resolve_names(module, module_name, imports)
        self.program.body += module.body

        def link_expression(node: ast.expr) -> ast.expr:
            match node:
                case ast.Attribute(ast.Name(source), name) if source in external_modules:
                    return ast.Name(self.import_symbol(source, name))
                case ast.Name(symbol) if symbol in deferred:
                    return ast.Name(self.import_symbol(*deferred[symbol]))
                case ast.Call(ast.Name(symbol)) if symbol == OMITTED_FEATURE:
                    return ast.Call(node.func)
            return node

        for block in iterate_blocks(replace_expressions(module, link_expression)):
            for index, statement in enumerate(block):
                if block is not module.body and _calls_omitted_feature(statement):
                    block[index:] = [ast.Raise(ast.Name(OMITTED_FEATURE), lineno=0)]
        for definition in list_classes(module):
            for mixins in definition.bases, definition.decorator_list:  # Omitted ones add nothing.
                mixins[:] = [x for x in mixins if not ast.unparse(x).startswith(OMITTED_FEATURE)]


def _calls_omitted_feature(statement: ast.stmt) -> bool:
    """Return whether the statement's value or condition is such a call, which always raises."""
    match getattr(statement, "value", None) or getattr(statement, "test", None):
        case ast.Call(ast.Name(symbol)):
            return symbol == OMITTED_FEATURE
    return False
