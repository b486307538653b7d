"""The bundler: the library as one small module, for MicroPython and for CPython.

It holds no copy of the library's logic, and replaces none of its values. It has four steps:

1. Link the modules into one syntax tree (`linker`, `scopes`).
2. Strip what a board never runs (`sources`), and for the small profiles the `messages`.
3. Prune the definitions that no public name reaches (`interface`, `pruning`).
4. Shorten the other names (`naming`).
"""

import ast
import textwrap
from importlib import import_module

from ... import __version__
from ...core.parameters import validate_choice
from .interface import add_attribute_errors, find_interface
from .linker import Linker
from .messages import assign_message_numbers, remove_messages
from .naming import shorten_names
from .profiles import PROFILES, Profile
from .pruning import prune_program
from .sources import PACKAGE
from .syntax import fill_empty_blocks


def generate_bundle(profile_name: str) -> str:
    """Return the source of the bundle "score", "stream", "monitor" or "full".

    Raises:
        ValueError: if there is no such profile.
    """
    profile = PROFILES[validate_choice("profile", profile_name, PROFILES)]
    linker = Linker(profile)
    package = import_module(PACKAGE)
    exports = {
        linker.import_symbol(getattr(package, name).__module__, name): name
        for name in profile.exports
    }
    program = linker.program
    interface = find_interface(program, exports, profile.attributes)
    if profile.attributes:
        add_attribute_errors(interface)
    if profile.abbreviates_messages:
        remove_messages(program)
    prune_program(program, interface)
    header = _format_header(profile, assign_message_numbers(program))
    shorten_names(program, interface)
    fill_empty_blocks(program)
    return header + ast.unparse(program) + "\n"


def _format_header(profile: Profile, messages: list[str]) -> str:
    lines = [
        f"refpca {__version__}: the output of `refpca bundle --profile {profile.name}`.",
        *textwrap.wrap(f"Names: {', '.join(profile.exports)}", 98),
    ]
    if profile.attributes:
        lines += textwrap.wrap(f"Attributes: {', '.join(profile.attributes)}", 98)
    if messages:
        lines += ["", "The first argument of an exception is one of these numbers:"]
        lines += [f"{number:3} {text}" for number, text in enumerate(messages, 1)]
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)
