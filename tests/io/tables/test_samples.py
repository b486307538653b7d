from tests.io.tables.reading import read_text


def test_a_number_with_an_exponent_has_no_thousands_separator():
    assert read_text("a;b\n1.500E+03;2\n")[1] == [[1500, 2]]


def test_three_decimals_in_every_cell_between_spaces_are_fractions():
    assert read_text("a b\n1.500 2.345\n7.100 9.000\n")[1] == [[1.5, 2.345], [7.1, 9]]


def test_a_long_integer_keeps_its_digits():
    assert read_text("a\n10000000000000000001\n")[1] == [[10**19 + 1]]


def test_the_decimal_mark_may_be_decided_after_the_sample():
    assert read_text("a;b\n" + "1;2\n" * 1500 + "3,5;4\n")[1][-1] == [3.5, 4]
