"""A directory that stands in for a board, with one of the two MicroPython interpreters."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DOUBLE = "micropython"  # 64-bit words, and double precision.
SINGLE = "micropython-f32"  # 32-bit words, and single precision: see .ci/build-micropython.

# MicroPython parses and prints single-precision floats inexactly, so they cross in binary. Both
# sides of the exchange run this code.
_CODEC = """
import json, struct

def encode_floats(x):
    if isinstance(x, float):
        return "float:" + struct.pack("d", x).hex()
    if isinstance(x, dict):
        return {key: encode_floats(value) for key, value in x.items()}
    return list(map(encode_floats, x)) if isinstance(x, (list, tuple)) else x

def decode_floats(x):
    if isinstance(x, str) and x.startswith("float:"):
        return struct.unpack("d", bytes.fromhex(x[6:]))[0]
    if isinstance(x, dict):
        return {key: decode_floats(value) for key, value in x.items()}
    return list(map(decode_floats, x)) if isinstance(x, list) else x
"""
_codec = {}
exec(_CODEC, _codec)


def require_program(name):
    """Return the name, or skip the test if no such program is installed."""
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    return name


def list_manifest_files():
    return [path for path, _ in json.loads((ROOT / "package.json").read_text())["urls"]]


@dataclass
class Board:
    """The interpreter sees `directory`, and after it the `library` directory if there is one."""

    interpreter: str
    directory: Path
    library: Path | None = None

    def install_module(self, name, source, *options):
        """Compile a module to bytecode, and put only that on the board."""
        path = self.directory / f"{name}.py"
        path.write_text(source, "utf-8")
        subprocess.run(
            [require_program("mpy-cross"), *options, path.name], cwd=self.directory, check=True
        )
        path.unlink()

    def run_process(self, code, heap_kb=16_000):
        """Run the code to its end, and return the completed process."""
        command = [require_program(self.interpreter), "-X", f"heapsize={heap_kb}K", "-c", code]
        environment = os.environ | {"MICROPYPATH": f".:{self.library}" if self.library else "."}
        options = {"capture_output": True, "text": True, "timeout": 300}
        return subprocess.run(command, cwd=self.directory, env=environment, **options)

    def run_code(self, code, heap_kb=16_000):
        """Return what the code prints. It must not fail."""
        process = self.run_process(code, heap_kb)
        assert process.returncode == 0, process.stderr + process.stdout
        return process.stdout

    def evaluate_expression(self, expression, setup="import refpca", **variables):
        """Return the value of an expression. Floats keep all their bits in both directions."""
        inputs = json.dumps(_codec["encode_floats"](variables))
        (self.directory / "variables.json").write_text(inputs)
        lines = [
            _CODEC,
            "globals().update(decode_floats(json.load(open('variables.json'))))",
            setup,
            f"print(json.dumps(encode_floats({expression})))",
        ]
        return _codec["decode_floats"](json.loads(self.run_code("\n".join(lines))))
