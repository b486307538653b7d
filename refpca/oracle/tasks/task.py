"""What a task of the conformance protocol consists of."""

__lazy_modules__ = ["difflib", "json"]

import json
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

from ...core.types import JSONValue, Parameter
from ..report import Report
from ..results import MalformedResultError, reject_malformed_result

type Request = dict[str, JSONValue]
type Reply = dict[str, JSONValue]

# Keys that describe a reply, and that no check reads.
ANNOTATION_KEYS = ("multiplicities", "proved", "precision")


class ReplyKeyError(MalformedResultError):
    """A reply has a part under a key that no check reads. `location` is that key."""


@dataclass(frozen=True)
class Task:
    """One kind of request, with its reference reply and its check.

    Attributes:
        name: the value of a request's "task".
        input_key: the request key that holds the input: "matrix", "data" or "factors".
        reply_keys: the parts of a complete reply.
        optional_keys: further parts, which are checked when they are given.
        option_keys: the request keys that are keyword arguments of the check.
        compute_reference: returns the right reply to a request.
        get_check: returns the function check(input, *reply parts, **optional parts, **options).
    """

    name: str
    input_key: str
    reply_keys: tuple[str, ...]
    option_keys: tuple[str, ...]
    compute_reference: Callable[[Request], Reply]
    get_check: Callable[[], Callable[..., Report]]
    optional_keys: tuple[str, ...] = ()

    @property
    def fields(self) -> tuple[str, ...]:
        """The kinds of input that it takes."""
        return ("real", "complex") if self.input_key == "matrix" else ("real",)

    @property
    def is_symmetric(self) -> bool:
        """Whether the input must be symmetric, or Hermitian."""
        return self.name == "eigen"

    @reject_malformed_result
    def check_reply(self, request: Request, reply: Reply, **options: Parameter) -> Report:
        """Return the verdict on a reply. `options` override the request's `option_keys`.

        Raises:
            ValueError: if the request or an option is invalid. A bad reply is a failed report.
        """
        self.validate_reply_keys(reply)
        keywords = {key: request[key] for key in self.option_keys if key in request}
        keywords |= {key: reply.get(key) for key in self.optional_keys}
        parts = [reply.get(key) for key in self.reply_keys]
        return self.get_check()(request[self.input_key], *parts, **keywords | options)

    def validate_reply_keys(self, reply: Reply) -> None:
        """Raise ReplyKeyError at a key whose value would pass without being checked.

        That is an unknown key that holds an array or an object, or that resembles an absent part.
        Other keys, such as a version or a duration, are annotations.
        """
        known_keys = self.reply_keys + self.optional_keys
        for key, value in reply.items():
            if key in known_keys or key in ANNOTATION_KEYS:
                continue
            similar_key = self.find_similar_key(key)
            replaces_part = similar_key is not None and similar_key not in reply
            if replaces_part or isinstance(value, (list, dict)):
                expected = repr(similar_key) if replaces_part else "one of " + ", ".join(known_keys)
                reason = f"unknown key in a reply to {self.name}; rename it to {expected}"
                raise ReplyKeyError(ascii(key[:40]), reason + ", or remove it")

    def find_similar_key(self, key: str) -> str | None:
        """Return the reply key that `key` probably misspells, or None."""
        known_keys = self.reply_keys + self.optional_keys
        matches = get_close_matches(key[:40].lower(), known_keys, n=1, cutoff=0.75)
        return matches[0] if matches else None


def parse_json_object(text: str | bytes) -> dict[str, JSONValue]:
    """Return the JSON object in the text, or raise ValueError."""
    try:
        message = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON ({error})")
    if not isinstance(message, dict):
        raise ValueError("not a JSON object")
    return message
