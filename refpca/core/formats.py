"""The envelope of every saved object: a JSON object with a format name and a version."""

__lazy_modules__ = ["json"]

import json

from .compat import TYPE_CHECKING
from .errors import FormatError

if TYPE_CHECKING:
    from .types import JSONValue, Ratio, TextFile

MODEL_FORMAT = "refpca-model"
MOMENTS_FORMAT = "refpca-moments"
EOF_FORMAT = "refpca-eof"
FACTORS_FORMAT = "refpca-factors"
MONITOR_FORMAT = "refpca-monitor"


def parse_document(
    source: str | TextFile, formats: tuple[str, ...], location: str = ""
) -> dict[str, JSONValue]:
    """Return the JSON object in a string or a file.

    Raises:
        FormatError: at `location`, unless the object has one of `formats` and a known version.
    """
    try:
        document = json.loads(source) if isinstance(source, str) else json.load(source)
    except (ValueError, RuntimeError) as error:
        reason = f"damaged, or not in the {formats[0]} format: invalid JSON ({error})"
        raise FormatError(location, reason)
    if not isinstance(document, dict) or document.get("format") not in formats:
        raise FormatError(location, f"not in the {formats[0]} format")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise FormatError(location, "damaged: the format version is missing")
    # A file has the lowest version that can hold its content, so that older readers still open it.
    max_version = 2 if document["format"] in (MODEL_FORMAT, MOMENTS_FORMAT) else 1
    if version > max_version:
        reason = f"format version {version} is newer than {max_version}: upgrade refpca"
        raise FormatError(location, reason)
    return document


def format_ratio(ratio: Ratio) -> str:
    """Return "numerator/denominator" in hexadecimal, which no JSON library can round."""
    return f"{ratio[0]:x}/{ratio[1]:x}"


def parse_ratio(text: str) -> Ratio:
    """Return the ratio that `format_ratio` wrote, or raise ValueError."""
    numerator, denominator = [int(part, 16) for part in text.split("/")]
    if denominator <= 0:
        raise ValueError("the denominator is not positive")
    return numerator, denominator
