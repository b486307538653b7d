"""An emulated Cortex-M0 with software floats, like an RP2040: MicroPython on it, and plain C."""

import ast
import shutil
import subprocess
from collections import Counter
from typing import NamedTuple

from refpca.embedded.bundler import generate_bundle
from tests.platforms import monitor_job
from tests.platforms.boards import ROOT, SINGLE, Board, require_program

FIRMWARE = "micropython-cortex-m0.elf"  # See .ci/build-micropython.
MAX_HEAP_KB = 236
PICO_HEAP_KB = 192  # For instruction counts, which include the garbage collector's.

# With `-icount shift=0` an instruction takes one nanosecond, so the counts repeat.
_QEMU_OPTIONS = """
    -machine microbit -global nrf51-soc.sram-size=262144 -global nrf51-soc.flash-size=1048576
    -display none -monitor none -serial stdio -icount shift=0
"""

# The unix port copies files between its directory and a littlefs image of 1 MB.
_FLASH_IMAGE = """
import os, vfs

class Flash:
    def readblocks(self, block, buffer, offset=0):
        image.seek(4096 * block + offset)
        image.readinto(buffer)

    def writeblocks(self, block, buffer, offset=0):
        image.seek(4096 * block + offset)
        image.write(buffer)

    def ioctl(self, operation, argument):
        return {4: 256, 5: 4096}.get(operation, 0)

def copy_files(source, destination):
    for name in os.listdir(source):
        if name.endswith(".py") or name.endswith(".mpy") or name.endswith(".json"):
            with open(source + name, "rb") as old, open(destination + name, "wb") as new:
                new.write(old.read())
"""
_WRITE_IMAGE = """
image = open("flash.img", "w+b")
image.write(bytes(256 * 4096))
vfs.VfsLfs2.mkfs(Flash())
vfs.mount(Flash(), "/flash")
copy_files("./", "/flash/")
"""
_READ_IMAGE = """
image = open("flash.img", "rb")
vfs.mount(Flash(), "/flash")
copy_files("/flash/", "./")
"""

# TIMER0 ticks each microsecond, which is 1,000 instructions.
_TIMED_RUN = """
import monitor_job
from machine import mem32

mem32[0x40008508] = 3  # BITMODE: 32 bits.
mem32[0x40008510] = 4  # PRESCALER.
mem32[0x40008000] = 1  # START.
totals = dict()  # For each step: [ticks, calls].

def time_call(step, method, row):
    mem32[0x40008040] = 1  # CAPTURE the first count.
    result = method(row)
    mem32[0x40008044] = 1  # CAPTURE the second.
    total = totals.setdefault(step, [0, 0])
    total[0] += mem32[0x40008544] - mem32[0x40008540]
    total[1] += 1
    return result

monitor_job.{name}({width}, time_call)
print(totals)
"""


def run_firmware(path, directory, argument=""):
    """Run an ELF file until it exits by semihosting, and return the completed process."""
    command = [require_program("qemu-system-arm"), *_QEMU_OPTIONS.split(), "-kernel", path]
    command += ["-semihosting-config", f"enable=on,arg={argument}"]
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 300}
    return subprocess.run(command, cwd=directory, **options)


class CortexBoard(Board):
    """Each run starts the emulator anew. Its flash holds the modules and JSON of `directory`."""

    def __init__(self, directory):
        super().__init__(FIRMWARE, directory)

    def run_process(self, code, heap_kb=MAX_HEAP_KB):
        host = Board(SINGLE, self.directory)
        self.install_module("main", code)
        host.run_code(_FLASH_IMAGE + _WRITE_IMAGE)
        process = run_firmware(shutil.which(require_program(FIRMWARE)), self.directory, heap_kb)
        host.run_code(_FLASH_IMAGE + _READ_IMAGE)
        return process


class JobResult(NamedTuple):
    """The mean instruction count of each step of monitor_job, and its output as numbers."""

    instructions: dict[str, float]
    output: list[list[float]]


def install_monitor_job(board):
    """Put the `monitor` bundle and the module monitor_job on the board, and return it."""
    board.install_module("refpca", generate_bundle("monitor"), "-O3")
    board.install_module("monitor_job", (ROOT / "tests/platforms/monitor_job.py").read_text())
    return board


def run_monitor_job(board, width, heap_kb):
    """Return the `JobResult` from a `CortexBoard`, or None if the heap is too small."""
    tick_counts, call_counts = Counter(), Counter()
    for run in monitor_job.RUNS:
        process = board.run_process(_TIMED_RUN.format(name=run.__name__, width=width), heap_kb)
        if "MemoryError" in process.stdout:
            return None
        assert process.returncode == 0, process.stderr + process.stdout
        *lines, totals = process.stdout.splitlines()
        for step, (tick_count, call_count) in ast.literal_eval(totals).items():
            tick_counts[step] += tick_count
            call_counts[step] += call_count
    instructions = {step: 1000 * tick_counts[step] / call_counts[step] for step in call_counts}
    return JobResult(instructions, [list(map(float, line.split())) for line in lines])
