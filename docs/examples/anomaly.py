"""Monitor a simulated motor: learn it, survive a restart, calibrate, and name a sensor that drifts.

This runs on CPython and on MicroPython.
"""

import refpca

SENSORS = ["current", "power", "temperature", "vibration", "speed"]
IDLE_READINGS = [2, 450, 40, 1, 2950]
FULL_LOAD_CHANGES = [6, 1400, 25, 3, -120]
FALSE_ALARM_RATE = 0.001
DRIFT_START = 3200  # From this time on, the temperature reads higher and higher.
MONITORED_TIMES = range(3000, 3300)


def read_sensors(time):
    """Return one row of readings. They follow the motor's load, and have 2% of noise."""
    state = time

    def draw_normal():  # Nearly normal, from integers, so that it is the same on every platform.
        nonlocal state
        total = 0
        for _ in range(12):
            state = (state * state + 40503 * state + 12345) % 2147483647
            total += state % 101 - 50
        return total  # Its standard deviation is 101.

    load = 5000 + 15 * draw_normal()  # In units of 0.01%.
    row = []
    for idle, change in zip(IDLE_READINGS, FULL_LOAD_CHANGES):
        row.append(idle + change * (load + 2 * draw_normal()) * 256 // 10000 / 256)
    row[2] += max(time - DRIFT_START, 0) / 16
    return row


def learn_motor():
    monitor = refpca.Monitor(n_components=1, false_alarm_rate=FALSE_ALARM_RATE)
    for time in range(500):
        monitor.learn_row(read_sensors(time))
    refpca.save(monitor, "motor.json")

    # The power fails here. After the restart, the job continues from the checkpoint.
    monitor = refpca.load("motor.json")
    for time in range(500, 1000):
        monitor.learn_row(read_sensors(time))
    for time in range(1000, 2000):
        monitor.calibrate_row(read_sensors(time))
    refpca.save(monitor, "motor.json")


def find_alarms():
    """Return (time, sensor) for each alarm."""
    monitor = refpca.load("motor.json")
    alarms = []
    for time in MONITORED_TIMES:
        result = monitor.score_row(read_sensors(time))
        if result.alarm:
            alarms.append((time, SENSORS[result.leading_variable]))
    return alarms


def main():
    learn_motor()
    alarms = find_alarms()
    print("Alarms before the drift:", sum(time < DRIFT_START for time, _ in alarms))
    sensors = [sensor for time, sensor in alarms if time >= DRIFT_START]
    for sensor in sorted(set(sensors)):
        print("Alarms after it that name", sensor + ":", sensors.count(sensor))


if __name__ == "__main__":
    main()
