"""The files of the playground: the page, the library, its source as pages, and Pyodide."""

from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ...plots.markup import Markup, render_markup

PYODIDE_URL = "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"
PYODIDE_FILES = (
    *("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"),
    *("pyodide-lock.json", "python_stdlib.zip"),
)
PAGE_FILES = ("index.html", "page.js", "style.css", "worker.js")


def generate_site_files(pyodide_directory: str | None = None) -> Iterator[tuple[str, str | bytes]]:
    """Yield each file's relative path and content.

    Args:
        pyodide_directory: a release of Pyodide, to copy beside the page. Without one, the page
            loads the published release.

    Raises:
        ValueError: if that directory lacks a file of Pyodide.
    """
    pyodide_url = PYODIDE_URL
    if pyodide_directory is not None:
        pyodide_url = "./pyodide/"
        for name in PYODIDE_FILES:
            path = Path(pyodide_directory, name)
            if not path.is_file():
                remedy = "give the directory of Pyodide 314, such as node_modules/pyodide"
                raise ValueError(f"{pyodide_directory} has no {name}: {remedy}")
            yield f"pyodide/{name}", path.read_bytes()
    for name in PAGE_FILES:
        text = files(__package__).joinpath(name).read_text("utf-8")
        yield name, text.replace("{{pyodide_url}}", pyodide_url)

    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, source in _read_sources(files("refpca"), "refpca"):
            archive.writestr(ZipInfo(name), source, ZIP_DEFLATED)
            module_name = name.removesuffix(".py").replace("/", ".")
            yield f"source/{module_name}.html", _render_source(name, source)
    yield "refpca.zip", buffer.getvalue()


def _read_sources(directory: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each module, but for those of the command."""
    for entry in sorted(directory.iterdir(), key=lambda entry: entry.name):
        path = f"{prefix}/{entry.name}"
        if entry.is_dir() and path != "refpca/cli":
            yield from _read_sources(entry, path)
        elif path.endswith(".py"):
            yield path, entry.read_text("utf-8")


def _render_source(path: str, source: str) -> str:
    """Return a page in which line n has the anchor Ln."""
    lines = enumerate(source.split("\n"), 1)
    code = Markup("\n".join(render_markup(t'<span id="L{n}">{line}</span>') for n, line in lines))
    return render_markup(t"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{path}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="../style.css">
<h1>{path}</h1>
<pre>{code}</pre>
</html>
""")
