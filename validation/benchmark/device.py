"""The job of a monitor on an emulated Cortex-M0, and its exported C there and on an AVR."""

import shutil
from bisect import bisect_left

import refpca
from refpca.embedded.export import export_model
from tests.embedded.microcontrollers import score_rows_on_atmega328p, score_rows_on_cortex_m0
from tests.platforms import cortex_m0, monitor_job

from .timing import print_header, print_row

WIDTHS = (8, 12, 16, 32)
HEAP_SIZES_KB = range(40, cortex_m0.MAX_HEAP_KB + 1, 4)
STEP_NAMES = {
    "learn": "Instructions to learn a row",
    "solve": "To solve, once",
    "calibrate": "To calibrate on a row",
    "score": "To score a row, with its alarm and its sensor",
}
HEAP_NAME = "Least heap for the whole job, KB"
MAX_FIGURES = {
    (STEP_NAMES["learn"], 12): 400_000,
    (STEP_NAMES["score"], 12): 250_000,
    (HEAP_NAME, 12): 64,
    (HEAP_NAME, 32): 160,
}


def measure_figures(board, width):
    """Return the figures for this number of variables, by name."""
    result = cortex_m0.run_monitor_job(board, width, cortex_m0.PICO_HEAP_KB)
    figures = {name: result.instructions[step] for step, name in STEP_NAMES.items()}
    header = export_model(refpca.load(board.directory / monitor_job.PATH), "c").source

    def is_enough(heap_kb):
        return cortex_m0.run_monitor_job(board, width, heap_kb) is not None

    figures[HEAP_NAME] = HEAP_SIZES_KB[bisect_left(HEAP_SIZES_KB, True, key=is_enough)]
    rows = [monitor_job.read_sensors(time, width) for time in monitor_job.SCORING_TIMES[:20]]
    for name, score_rows in (
        ("instructions", score_rows_on_cortex_m0),
        ("cycles of an ATmega328P", score_rows_on_atmega328p),
    ):
        timed_rows = score_rows(board.directory, header, rows)
        figures[f"Exported C, {name}: the alarm"] = timed_rows.scoring_time
        figures[f"Exported C, {name}: the sensor"] = timed_rows.leading_variable_time
    return figures


def format_figure(value):
    """Return three significant digits, in millions from 1,000 on."""
    return f"{float(f'{value / 1e6:.3g}'):g} M" if value >= 1000 else str(value)


def print_device_table(settings):
    if not all(map(shutil.which, [cortex_m0.FIRMWARE, "qemu-system-arm", "simavr"])):
        return None
    board = cortex_m0.install_monitor_job(cortex_m0.CortexBoard(settings.temporary_directory))
    widths = [width for width in WIDTHS if settings.includes_row(width, "variables")]
    columns = {width: measure_figures(board, width) for width in widths}
    print_header("Variables", *widths)
    for name in next(iter(columns.values()), ()):
        print_row(name, *(format_figure(figures[name]) for figures in columns.values()))

    print_header("On the Cortex-M0", "Variables", "Measured", "Required")
    missed_count = 0
    for (name, width), limit in MAX_FIGURES.items():
        if width in columns:
            figure = columns[width][name]
            required = format_figure(limit)
            if figure > limit:
                required += " MISSED"
                missed_count += 1
            print_row(name, width, format_figure(figure), required)
    return missed_count
