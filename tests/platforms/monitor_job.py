"""The whole job of a monitor, in three runs with a restart between them. It runs on a board."""

import refpca

COMPONENT_COUNT = 3
LEARNING_TIMES = range(400)
CALIBRATION_TIMES = range(400, 800)
SCORING_TIMES = range(800, 900)
FAULT_START = 890  # From this time on, variable time % width reads too high.
PATH = "monitor.json"


def read_sensors(time, width):
    """Return readings of three common factors and noise. A third of the variables have mean 0.

    Each is an integer below 2^24 over 3000, so single precision only rounds that quotient.
    """
    state = time * 7919 % 32749
    values = []
    for index in range(COMPONENT_COUNT + width):  # These integers are too small to use the heap.
        state = (state * state + 3 * time + 101 * index) % 32749
        values.append(state - 16374)
    row = []
    for j in range(width):
        count = j % 3 * 3_000_000 + 13 * values[COMPONENT_COUNT + j]
        for k in range(COMPONENT_COUNT):
            count += ((j + 1) * (j + 2 + 3 * k) * (k + 1) % 11 - 5) * 9 * values[k]
        if time >= FAULT_START and j == time % width:
            count += 6_000_000
        row.append(count / 3000)
    return row


def start_learning(width, call):
    """`call(step, method, row)` must return `method(row)`, and may time it."""
    monitor = refpca.Monitor(COMPONENT_COUNT)
    for time in LEARNING_TIMES[:200]:
        call("learn", monitor.learn_row, read_sensors(time, width))
    refpca.save(monitor, PATH)


def start_calibration(width, call):
    monitor = refpca.load(PATH)
    for time in LEARNING_TIMES[200:]:
        call("learn", monitor.learn_row, read_sensors(time, width))
    call("solve", monitor.calibrate_row, read_sensors(CALIBRATION_TIMES[0], width))
    for time in CALIBRATION_TIMES[1:200]:
        monitor.calibrate_row(read_sensors(time, width))
    refpca.save(monitor, PATH)


def start_scoring(width, call):
    monitor = refpca.load(PATH)
    for time in CALIBRATION_TIMES[200:]:
        call("calibrate", monitor.calibrate_row, read_sensors(time, width))
    refpca.save(monitor, PATH)
    print(monitor.limits_.hotelling_t2, monitor.limits_.reconstruction_error)
    for time in SCORING_TIMES:
        result = call("score", monitor.score_row, read_sensors(time, width))
        statistics = result.hotelling_t2, result.reconstruction_error
        print(int(result.alarm), result.leading_variable, *statistics)


RUNS = start_learning, start_calibration, start_scoring
