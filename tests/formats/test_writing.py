"""Whole files and safe tables."""

import csv

import numpy as np
import pytest

from benchgui.domain import Cancelled, InputError
from benchgui.domain.atomic import whole_file
from benchgui.formats.spreadsheet import write_table


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(Cancelled), whole_file(path, overwrite=True) as temporary:
        temporary.write_text("half")
        raise Cancelled
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    path = tmp_path / "a.txt"
    with pytest.raises(InputError, match="exists already"), whole_file(path):
        path.write_text("theirs")
    assert path.read_text() == "theirs"


def test_a_missing_folder_is_a_refusal(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv cannot be written"):
        write_table(tmp_path / "nowhere" / "a.csv", {"x": [1]})


def test_text_never_becomes_a_formula_and_numbers_stay_numbers(tmp_path):
    labels = ["=1+1", " @x", "-5 %", "<b>x</b>", "転子 Ø", 'a,"b"\nc']
    write_table(tmp_path / "a.csv", {"=label": labels, "level": np.array([-1.5, np.nan, 0.1])})
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert first == ("'=label", "'=1+1", "' @x", "'-5 %", *labels[3:])
    assert second == ("level", "-1.5", "", "0.1", "", "", "")
