import re

import pytest

from lawseeker_client.files.problems import FileError
from lawseeker_client.files.study_file import read_study_file


def read(tmp_path, text):
    path = tmp_path / "kinetics.toml"
    path.write_bytes(text.encode())
    return read_study_file(path)


def test_forgives_the_editor_and_the_case_of_keys_but_keeps_the_case_of_names(tmp_path):
    text = "\ufeffRound-Seconds = 1 # quick\r\n[Variables]\r\nT = { Low = 1, HIGH = 2 }\r\nt = [0, 1]\r\n"
    variables = {"T": {"low": 1, "high": 2}, "t": [0, 1]}
    assert read(tmp_path, text) == {"name": "kinetics", "round_seconds": 1, "variables": variables}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "needs a [variables] table"),
        ("name = “k”\n", "a curly quotation mark"),
        ("[variables]\nT\u00a0= [1, 2]\n", "a no-break space"),
        ("[variables]\nT = (1, 2)\n", "The line is 'T = (1, 2)'"),
        ("[variables]\nT = [1, 2]\nseed = 1\n", "options at the top of the file"),
        ("seed = 1\nSeed = 2\n", "one key twice"),
        ("x = " + "[" * 2000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_names_the_cause(tmp_path, text, complaint):
    with pytest.raises(FileError, match=re.escape(complaint)):
        read(tmp_path, text)
