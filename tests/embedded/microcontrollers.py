"""Running an exported C header on an emulated Cortex-M0 and on a simulated ATmega328P."""

import re
import struct
import subprocess
from math import isnan
from statistics import fmean
from typing import NamedTuple

from tests.embedded.compilers import ScoredRow, run_compiler
from tests.platforms.boards import require_program
from tests.platforms.cortex_m0 import run_firmware

# For each row of `rows`, prints one line of 32-bit words: two times, then its results.
_DRIVER = r"""
static void print_word(uint32_t word)
{
    for (int shift = 28; shift >= 0; shift -= 4)
        print_character("0123456789abcdef"[word >> shift & 15]);
    print_character(' ');
}

static void print_float(float value)
{
    union { float value; uint32_t word; } bits = {value};
    print_word(bits.word);
}

int main(void)
{
    float row[REFPCA_VARIABLE_COUNT], scores[REFPCA_COMPONENT_COUNT], t2, error;
    volatile float reading; /* The compiler must not score the rows in advance. */
    start_machine();
    for (unsigned i = 0; i < sizeof(rows) / sizeof(rows[0]); i++) {
        for (int j = 0; j < REFPCA_VARIABLE_COUNT; j++) {
            reading = REFPCA_READ_CONSTANT(rows[i][j]);
            row[j] = reading;
        }
        reset_clock();
        refpca_score_row(row, scores, &t2, &error);
        volatile int alarm = refpca_is_alarm(t2, error);
        const uint32_t scoring_time = read_clock();
        reset_clock();
        volatile int leading_variable = refpca_find_leading_variable(row);
        print_word(read_clock());
        print_word(scoring_time);
        print_word((uint32_t)leading_variable);
        print_word((uint32_t)alarm);
        print_float(t2);
        print_float(error);
        for (int k = 0; k < REFPCA_COMPONENT_COUNT; k++)
            print_float(scores[k]);
        print_character('\n');
    }
    stop_machine();
}
"""

# The UART and TIMER0 of an nRF51. A tick of 62.5 ns is as many instructions.
_CORTEX_M0 = r"""
#define REGISTER(address) (*(volatile uint32_t *)(address))
int main(void);
__attribute__((used, section(".vectors"))) static const struct {
    uint32_t stack_top;
    int (*reset)(void);
} vectors = {0x20004000, main};

static void start_machine(void)
{
    REGISTER(0x40002500) = 4; /* UART ENABLE */
    REGISTER(0x40002008) = 1; /* UART STARTTX */
    REGISTER(0x40008508) = 3; /* TIMER0 BITMODE: 32 bits */
    REGISTER(0x40008510) = 0; /* TIMER0 PRESCALER */
    REGISTER(0x40008000) = 1; /* TIMER0 START */
}
static void print_character(char c) { REGISTER(0x4000251c) = (uint32_t)c; }
static void reset_clock(void) { REGISTER(0x4000800c) = 1; }
static uint32_t read_clock(void)
{
    REGISTER(0x40008040) = 1; /* TIMER0 CAPTURE */
    return REGISTER(0x40008540) * 125 / 2;
}
static void stop_machine(void) /* The semihosting call SYS_EXIT, with status 0. */
{
    __asm__ volatile("mov r0, #0x18\n mov r1, %0\n bkpt 0xab" : : "r"(0x20026) : "r0", "r1");
}
"""

# Timer 1 ticks once in 64 cycles. simavr exits when the processor sleeps without interrupts.
_ATMEGA328P = r"""
#include <avr/io.h>
static void start_machine(void)
{
    UCSR0B = 1 << TXEN0;
    TCCR1B = 1 << CS11 | 1 << CS10;
}
static void print_character(char c)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)c;
}
static void reset_clock(void) { TCNT1 = 0; }
static uint32_t read_clock(void) { return 64ul * TCNT1; }
static void stop_machine(void) { __asm__ volatile("cli\n sleep"); }
"""


class TimedRows(NamedTuple):
    """The mean times are in instructions on the Cortex-M0, and in cycles on the ATmega328P."""

    results: list[ScoredRow]
    scoring_time: float
    leading_variable_time: float


def score_rows_on_cortex_m0(directory, header, rows):
    """Return the `TimedRows`. The program stays in `directory`, as main.elf."""
    options = "-mcpu=cortex-m0 -mthumb -nostartfiles -Wl,-e,main,--section-start=.vectors=0"
    _build_program(directory, header, rows, _CORTEX_M0, "arm-none-eabi-gcc", options)
    process = run_firmware("main.elf", directory)
    assert process.returncode == 0, process.stderr
    return _parse_output(process.stdout)


def score_rows_on_atmega328p(directory, header, rows):
    """Return the `TimedRows`. The program stays in `directory`, as main.elf."""
    _build_program(directory, header, rows, _ATMEGA328P, "avr-gcc", "-mmcu=atmega328p")
    command = [require_program("simavr"), "-m", "atmega328p", "-f", "16000000", "main.elf"]
    options = {"capture_output": True, "text": True, "timeout": 60, "check": True}
    process = subprocess.run(command, cwd=directory, **options)
    return _parse_output(process.stdout + process.stderr)


def _build_program(directory, header, rows, machine_source, compiler, options):
    def format_float(x):
        return '__builtin_nanf("")' if isnan(x) else f"{x.hex()}f"

    entries = ",\n".join("{" + ", ".join(map(format_float, row)) + "}" for row in rows)
    table = f"static const float rows[][{len(rows[0])}] REFPCA_IN_FLASH = {{{entries}}};"
    includes = '#include <stdint.h>\n#include "scorer.h"\n'
    (directory / "scorer.h").write_text(header, "ascii")
    (directory / "main.c").write_text(includes + table + machine_source + _DRIVER)
    arguments = "-std=c99", "-Os", *options.split(), "main.c", "-o", "main.elf"
    process = run_compiler(directory, compiler, *arguments)
    assert process.returncode == 0, process.stderr


def _parse_output(text):
    results, times = [], []
    for line in re.findall(r"(?:[0-9a-f]{8} ){7,}", text):
        data = bytes.fromhex(line)
        fields = struct.unpack(f">4I{len(data) // 4 - 4}f", data)
        search_time, scoring_time, leading_variable, alarm, t2, error, *scores = fields
        results.append(ScoredRow(scores, t2, error, bool(alarm), leading_variable))
        times.append((scoring_time, search_time))
    return TimedRows(results, *map(fmean, zip(*times)))
