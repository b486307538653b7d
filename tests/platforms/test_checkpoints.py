"""Checkpoints between platforms, and on a board's file systems when the power fails."""

import json
from itertools import permutations
from random import Random

import pytest

import refpca
from refpca.core.precision import round_to_precision
from tests.platforms.boards import DOUBLE, ROOT, SINGLE, Board

RESUME = """
import refpca
pca = refpca.PCA().fit_moments(refpca.load("checkpoint.json"))
refpca.save(pca.partial_fit(rows).get_moments(), "checkpoint.json")
"""

# Saves over a checkpoint once for each number of block writes that precede the power failure, and
# lists the row counts of the files that load after each restart.
POWER_FAILURES = """
import refpca, vfs

class Flash:
    def __init__(self, data):
        self.data = data
        self.remaining_writes = -1

    def readblocks(self, block, buffer, offset=0):
        start = 512 * block + offset
        buffer[:] = self.data[start : start + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        if self.remaining_writes:
            self.remaining_writes -= 1
            start = 512 * block + offset
            self.data[start : start + len(buffer)] = buffer

    def ioctl(self, operation, block):
        if operation == 6:  # Erase.
            self.writeblocks(block, bytes([255]) * 512)
        return {4: len(self.data) // 512, 5: 512}.get(operation, 0)

def read_count(path):
    try:
        return refpca.load(path).count
    except (OSError, ValueError):
        return None

def save_moments(flash, row_count):
    vfs.mount(file_system(flash), "/flash")
    try:
        rows = [[i / 7, i * i / 3, 1 / (i + 1), i] for i in range(row_count)]
        refpca.save(refpca.Moments(rows), "/flash/state.json")
    except OSError:
        assert flash.remaining_writes == 0
    vfs.umount("/flash")

def list_outcomes():
    original = Flash(bytearray(128 * 512))
    file_system.mkfs(original)
    save_moments(original, 10)
    outcomes = []
    while True:
        flash = Flash(bytearray(original.data))
        flash.remaining_writes = len(outcomes)
        save_moments(flash, 20)
        is_complete = flash.remaining_writes > 0
        flash.remaining_writes = -1
        vfs.mount(file_system(flash), "/flash")
        outcomes.append([read_count("/flash/state.json" + x) for x in ("", ".refpca-part")])
        vfs.umount("/flash")
        if is_complete:
            return outcomes
"""


def generate_single_rows(row_count, seed):
    random = Random(seed)
    columns = [(1.2e7, 3), (0, 1e-3), (40, 5)]
    return [
        [round_to_precision(random.gauss(mean, deviation), "single") for mean, deviation in columns]
        for _ in range(row_count)
    ]


@pytest.mark.parametrize("route", list(permutations([DOUBLE, SINGLE])))
@pytest.mark.parametrize("initial_row_count", [2, 50])  # Two rows are saved as rows, not as sums.
def test_a_stream_resumed_on_each_platform_has_the_same_bits(
    working_directory, route, initial_row_count
):
    random = Random(0)  # These doubles are not single-precision floats.
    all_rows = [[random.gauss(1.2e7, 3), random.random(), 0.1] for _ in range(initial_row_count)]
    refpca.save(refpca.Moments(all_rows), "checkpoint.json")
    for seed, interpreter in enumerate(route):
        rows = generate_single_rows(21, seed)
        Board(interpreter, working_directory, ROOT).evaluate_expression("None", RESUME, rows=rows)
        all_rows += rows
    actual = refpca.PCA().fit_moments(refpca.load("checkpoint.json"))
    expected = refpca.PCA().fit(all_rows)
    assert actual.components_ == expected.components_
    assert actual.explained_variance_ == expected.explained_variance_
    assert actual.mean_ == expected.mean_


def test_a_window_in_single_precision_has_the_bits_of_its_rows(working_directory):
    rows = generate_single_rows(200, seed=0)
    setup = """
import refpca
moments = refpca.Moments(rows[:30])
for old_row, new_row in zip(rows, rows[30:]):
    moments.add(new_row)
    moments.remove_rows([old_row])
"""
    board = Board(SINGLE, working_directory, ROOT)
    text = board.evaluate_expression("moments.to_json()", setup, rows=rows)
    assert json.loads(text)["sums"]["count"] == 30
    expected = refpca.covariance_matrix(rows[-30:])
    assert refpca.Moments.from_json(text).covariance_matrix() == expected


def simulate_power_failures(directory, file_system):
    setup = f"{POWER_FAILURES}\nfile_system = vfs.{file_system}"
    return Board(SINGLE, directory, ROOT).evaluate_expression("list_outcomes()", setup)


def test_littlefs_always_keeps_the_old_or_the_new_checkpoint(tmp_path):
    counts = [count for count, _ in simulate_power_failures(tmp_path, "VfsLfs2")]
    assert set(counts) == {10, 20}
    assert counts == sorted(counts)


def test_fat_keeps_a_checkpoint_under_its_own_or_the_temporary_name(tmp_path):
    outcomes = simulate_power_failures(tmp_path, "VfsFat")
    assert (outcomes[0][0], outcomes[-1][0]) == (10, 20)
    assert all(count in (10, 20) or temporary_count == 20 for count, temporary_count in outcomes)
    assert [None, 20] in outcomes  # The rename is not atomic.
