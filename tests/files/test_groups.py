"""Which columns of text are groups."""

import pytest

from lawseeker_client.files.samples import choose_samples
from lawseeker_client.files.table import Reading, read_table


def first_cells(tmp_path, cells, xs=(1, 2, 3) * 4, **options):
    path = tmp_path / "table.csv"
    path.write_text("kind,x,y\n" + "".join(f"{cell},{x},{x * 2}\n" for cell, x in zip(cells, xs, strict=True)))
    return [point[0] for point in choose_samples(read_table(path, Reading()), None, (), None, **options).points]


def test_spellings_of_a_word_are_one_level_and_short_names_are_not(tmp_path):
    assert set(first_cells(tmp_path, ["water"] * 4 + ["Water ", "WATER\0"] + ["sea  salt"] * 6)) == {
        "water",
        "sea salt",
    }
    assert set(first_cells(tmp_path, ["Aa"] * 6 + ["aa"] * 6)) == {"Aa", "aa"}


@pytest.mark.parametrize(
    "cells", [[f"well {n}" for n in range(12)], ["S1", "S2", "S3"] * 4, ["cloudy", "spilt"] * 3 + [""] * 6, ["mg"] * 12]
)
def test_names_of_rows_or_samples_and_remarks_are_no_group(tmp_path, cells):
    assert first_cells(tmp_path, cells) == [1, 2, 3] * 4


def test_numbers_are_levels_only_if_the_user_says_so(tmp_path):
    assert set(first_cells(tmp_path, [7] * 6 + [9] * 6)) == {7, 9}
    assert set(first_cells(tmp_path, [7] * 6 + [9] * 6, groups=["kind"])) == {"7", "9"}
