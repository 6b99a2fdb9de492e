"""Worklists, imports and exports."""

import openpyxl
import pytest

OLD_DATA = "Old runs\n\nwho;C;t (k);Y\nA;0,5;310;1,5\nA;0,5;310;1,5\nB;1;450;-2\nC;1;320;\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "data.csv").write_text(text)
        return tmp_path / "data.csv"

    return save


def test_only_new_rows_count(cli, make_study, saved):
    study = make_study()
    assert cli.json("import", study.name, saved(OLD_DATA), "--tag", "old")["added"] == 3
    assert [(t.point, t.value, t.tags) for t in study.trials()][1:] == [
        ({"T": 310, "c": 0.5}, 1.5, ["old"]),
        ({"T": 450, "c": 1}, -2, ["old"]),
    ]
    study.amend(study.trials()[2], 2)
    resaved = saved("y,T,c\n-2.0,450,1\n7,330,1\n1.5,310,0.50\n1.5,310,0.5\n")
    assert cli.json("import", study.name, resaved) == {"added": 1, "known": 3, "unmeasured": 0, "labels": 4}
    assert cli.json("import", study.name, resaved, "--again")["labels"] == 8


def test_a_label_that_the_study_has_by_other_means_is_not_doubled(cli, make_study, saved):
    study = make_study()
    cli("import", study.name, saved("T,c,y\n310,1,3.41\n"), "--again")
    study.amend(1, 3.14)
    study.observe({"T": 1000 / 3, "c": 1 / 7000}, 0)
    path = saved("T,c,y\n333.3333333,0.000142857,0\n310,1,3.14\n310,1,3.14\n333.3333333,0.000142858,0\n")
    assert cli.json("import", study.name, path, "--tag", "new")["added"] == 2
    assert [(trial.value, trial.tags) for trial in study.trials()] == [
        (3.14, []),
        (0, []),
        (3.14, ["new"]),
        (0, ["new"]),
    ]
    study.retract(2)
    assert cli.json("import", study.name, path)["labels"] == 3


def test_an_output_that_is_filled_in_later_joins_its_row(cli, make_study, saved):
    study = make_study(outputs=["a", "b"])
    cli("import", study.name, saved("T,c,a,b\n310,1,1,\n310,1,2,failed\n"))
    cli("import", study.name, saved("T,c,a,b\n310,1,2,20\n310,1,1,10\n310,1,,30\n"))
    assert [trial.values for trial in study.trials()] == [{"a": 1, "b": 10}, {"a": 2, "b": 20}, {"b": 30}]


def test_a_file_that_is_taken_back_and_corrected_counts_once(cli, make_study, saved):
    study = make_study()
    cli("import", study.name, saved("T,c,y\n310,1,1\n320,1,200\n"), "--tag", "old")
    study.retract_tagged("old")
    path = saved("T,c,y\n310,1,1\n320,1,2\n")
    assert "row 2: imported before and since retracted" in cli("import", study.name, path).stderr
    cli("import", study.name, path, "--restore")
    assert [trial.value for trial in study.trials()] == [1, None, 2]


def test_a_correction_in_the_file_does_not_pass_in_silence(cli, make_study, saved):
    study = make_study()
    study.ask()
    text = f"study,trial,T,c,y\n{study.name},1,310,1,1\n,,320,1,200\n"
    cli("import", study.name, saved(text))
    warnings = cli("import", study.name, saved(text.replace(",310", ",311").replace(",200", ",2"))).stderr
    assert f"row 2: lawseeker amend {study.name} 1" in warnings
    assert f"row 3 is a correction: lawseeker retract {study.name} 2" in warnings


@pytest.mark.parametrize(
    ("text", "complaints"),
    [
        ("T,c,y\n300,1,1\n\n301,x,1\n302,,1\n", ["row 4, column c: 'x' is not a number", "row 5: no value for c"]),
        ("Title\nT,c,y,sigma\n300,1,1,1\n301,1,1,-1\n", ["row 4: the sigma of y must be positive"]),
        ("T (°C),c,y\n30,1,1\n", ["column T is in °C, and the study has it in K"]),
        ("Temperature,c,y\n300,1,1\n", ["no column for T", "--column T=HEADER"]),
        ("trial,T,c,y\n1,300,1,1\n", ["row 2: trial 1 has other inputs", "--ignore-trials"]),
        ("trial,y\n1,1\n99,1\n", ["row 3: there is no trial '99'"]),
        ("study,trial,y\nother,1,1\n", ["belongs to the study 'other'"]),
    ],
)
def test_a_faulty_file_adds_nothing(cli, make_study, saved, text, complaints):
    study = make_study()
    study.ask()
    message = cli("import", study.name, saved(text), code=1).stderr
    assert [complaint for complaint in complaints if complaint not in message] == []
    assert study.status(wait=False).labels == 0


def test_columns_can_be_renamed(cli, make_study, saved):
    study = make_study()
    cli("import", study.name, saved("T,Bath (K),c,y\n1,300,1,5\n"), "--column", "T=bath")
    assert study.trials()[0].point == {"T": 300, "c": 1}


def test_a_worklist_is_filled_in_bit_by_bit(cli, make_study, tmp_path):
    study, path = make_study(), tmp_path / "plate.xlsx"
    asked = cli.json("ask", study.name, "--batch", 5, "--output", path)
    assert "--force" in cli("ask", study.name, "--batch", 5, "--output", path, code=1).stderr
    book = openpyxl.load_workbook(path)
    sheet = book.active
    assert [cell.value for cell in sheet[1]] == ["study", "trial", "T (K)", "c", "y", "sigma", "tags", "note"]
    sheet["E2"], sheet["F2"], sheet["G2"], sheet["H2"] = 1.5, 0.1, "a | b", "cloudy"
    sheet["E3"], sheet["C3"] = 0, 333
    sheet["E4"], sheet["E5"] = "Failed", "infeasible"
    book.save(path)
    cli("import", study.name, path)
    first, second, *_ = trials = study.trials()
    assert [trial.state for trial in trials] == ["labelled", "labelled", "failed", "infeasible", "pending"]
    assert (first.point, first.sigmas, first.tags, first.note) == (asked[0]["point"], {"y": 0.1}, ["a", "b"], "cloudy")
    assert (second.point, second.value) == (asked[1]["point"] | {"T": 333}, 0)
    sheet["E6"] = 4
    book.save(path)
    assert cli.json("import", study.name, path) == {"added": 1, "known": 4, "unmeasured": 0, "labels": 3}
    assert "--again" in cli("import", study.name, path).stderr
    assert "--again" not in cli("import", study.name, path, "--again").stderr


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_copies_labels_exactly_whatever_the_names(cli, make_study, tmp_path, suffix):
    variables = {"sigma": (0, 1), "trial": (0, 1), "Note": (0, 1), "T": (0, 1), "t": (0, 1)}
    study, copy = (make_study(variables, end, outputs=["tags", "flow rate"]) for end in ("", "-copy"))
    trials = study.ask_batch(4)
    study.tell(trials[0], {"tags": 1 / 3}, {"tags": 0.1}, tags=["=a", "b c"], note="=1+1;@x")
    study.tell(trials[1], {"tags": -1e-30, "flow rate": 2})
    study.fail(trials[2])
    path = tmp_path / f"export{suffix}"
    cli("export", study.name, "--output", path)
    assert cli.json("import", study.name, path)["added"] == 0
    cli("import", copy.name, path, code=1)
    cli("import", copy.name, path, "--ignore-trials")

    def labels(of):
        return [(t.point, t.values, t.sigmas, t.tags, t.note) for t in of.trials(state="labelled")]

    assert labels(copy) == labels(study)
    assert len(cli("export", study.name).stdout.splitlines()) == 5
    study.retract(trials[0])
    assert "trial 1 was retracted after this export" in cli("import", study.name, path, code=1).stderr
