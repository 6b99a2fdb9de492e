"""A table gives the same numbers however it was saved, or a message that names the place and the cause."""

import datetime
import re
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker_client.files import sheets
from lawseeker_client.files.headers import split_header, to_name
from lawseeker_client.files.problems import FileError
from lawseeker_client.files.samples import choose_samples
from lawseeker_client.files.table import Reading, read_table
from lawseeker_client.files.writer import write_table

CLEAN = "T,p,rate\n300.5,1250.5,-0.25\n325,99000,2.5e-3\n"
EXPECTED = [[300.5, 1250.5, -0.25], [325, 99000, 0.0025]]


def samples_in(path, target=None, inputs=(), sigma=None, **reading):
    return choose_samples(read_table(path, Reading(**reading)), target, inputs, sigma)


def numbers_in(path, **options):
    samples = samples_in(path, **options)
    return [[*point, label] for point, label in zip(samples.points, samples.labels, strict=True)]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**tables):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in tables.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "table.XLSX")
        return tmp_path / "table.XLSX"

    return save


SAME_TABLE = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas under titles with commas": "Run 3, Monday\nBench 2, left\n"
    + CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'T,p,rate\n"300,5","1250,5","-0,25"\n325,99000,"0,0025"\n',
    "grouped digits": "T;p;rate\n300,5;1.250,5;−0,25\n325;99\u00a0000;0,0025\n",
    "separator hint": "sep=|\n" + CLEAN.replace(",", "|"),
    "spaces": ' T , p , "rate" \n 300.5 , "1250.5" , -0.25\n  \n325, 99000, 2.5E-03 ',
    "title and empty rows": "Kinetics,,\n,,\n\n" + CLEAN + ",,\n,,\n",
    "export details": "Operator,night shift\nHumidity,45\n# made by the reader\n" + CLEAN,
    "header as a comment": "# " + CLEAN,
    "group names": "Inputs,,Output\n" + CLEAN,
    "units in headers": CLEAN.replace("T,p,rate", "T (K),p [Pa],rate / mol/s"),
    "row of units": CLEAN.replace("rate\n", "rate\nK,Pa,-\n"),
    "text, date and counter columns": ',id,day,T,p,rate,remark\n0,1,01.03.2026,300.5,1250.5,-0.25,"a, b\nc"\n'
    "1,2,02.03.2026,325,99000,0.0025,ok\n",
    "uncertainties": "T,T err,p,rate,rate_SD\n300.5,1,1250.5,-0.25,0.1\n325,1,99000,0.0025,0.1\n",
    "totals": "well,T,p,rate\nA1,300.5,1250.5,-0.25\nA2,325,99000,0.0025\nTotal,625.5,100250.5,-0.2475\n",
    "two files joined": "T,p,rate\n300.5,1250.5,-0.25\nT,p,rate\n325,99000,0.0025\n",
    "separator after each row": "T,p,rate\n300.5,1250.5,-0.25,\n325,99000,0.0025,\n",
    "rows with missing values": "T,p,rate\nn/a,n/a,n/a\n1,,\n300.5,1250.5,-0.25\n2,NaN,3\n325,99000,0.0025\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_reads_the_same_numbers_however_the_table_was_saved(saved, text):
    assert numbers_in(saved(text)) == EXPECTED
    assert [column.name for column in samples_in(saved(text)).inputs] == ["T", "p"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "is empty"),
        ("x,y\n", "no row of column names with rows of numbers"),
        ("1,2\n3,4\nend,here\n5,6\n", "no row of column names"),
        ("Title\n\nx,y\n1,2\n3,#DIV/0!\n", "row 5, column y: '#DIV/0!' is not a number"),
        ("x,y\n1,2\n3,1e999\n", "row 3, column y: '1e999' is not a finite number"),
        ("x,y\n1,2\n3,10²\n", "row 3, column y: '10²' is not a number"),
        ("x,t,y\n1,20 K,2\n3,30 K,4\n", "row 2, column t: '20 K' is not a number"),
        ("x,t,y\n1,5%,2\n3,6%,4\n", "row 2, column t: '5%' is not a number"),
        ('x,y\n1,2.5\n3,"1,234"\n', "row 3, column y: '1,234' may mean 1.234 or 1234"),
        ("x;y\n0,5;1.234\n", "row 2, column y: '1.234' may mean"),
        ("x,y\n1,2\n3,4,5\n", "row 3: 3 cells under 2 column names"),
        ("x,y,sigma,note\n1,2,5,,\n", "row 2: 5 cells under 4 column names"),
        ('x,y,note\n1,2,"open\n3,4,\n', "row 2: a quotation mark is out of place"),
        ("x,x (m),y\n1,2,3\n", "several columns that read as 'x'"),
        ("x,name\n1,a\n", "needs a column of numbers to explain"),
    ],
)
def test_names_the_place_and_the_cause(saved, text, complaint):
    with pytest.raises(FileError, match=re.escape(complaint)):
        samples_in(saved(text))


def test_says_what_it_left_out(saved):
    table = read_table(saved("Title\nwell,x,y\nA1,1,2\nA2,,3\nMean,1,2.5\n"), Reading())
    assert table.notes == ["Left out row 1: above the header.", "Left out row 5: a summary."]
    assert choose_samples(table, None, (), None).notes == [
        "Left out the columns well.",
        "Left out row 4: a value is missing.",
    ]


def test_a_person_called_max_is_no_summary(saved):
    rows = "who,x,y\nMax,1,2\nAnn,2,3\nSD,3,4\nAnn,1,5\nMax,2,6\n"
    assert len(numbers_in(saved(rows))) == 5
    assert numbers_in(saved(rows + "Mean,1.8,4\nSD,0.8,1.6\n")) == numbers_in(saved(rows))
    assert numbers_in(saved("who,x,y\nAnn,1,3\nAnn,2,2\nMax,2,3\n")) == [[1, 3], [2, 2]]


def test_one_output_of_an_export_is_no_input_of_another(saved):
    path = saved("study,trial,x,a (m),b c,a_sigma,b c_sigma,tags,note\ns,1,1,2,3,0.1,0.2,,\ns,2,4,5,,,,,\n")
    samples = samples_in(path, "a")
    assert (samples.points, samples.labels, samples.sigmas) == ([[1], [4]], [2, 5], [0.1, None])
    with pytest.raises(FileError, match="--target: a, b_c"):
        samples_in(path)


def test_a_cell_that_shows_a_percentage_is_not_read_as_its_fraction(workbook):
    path = workbook(data=[["x", "yield (%)"], [1, 11], [2, 0.12]])
    book = openpyxl.load_workbook(path)
    book.active["B2"].number_format, book.active["B3"].number_format = '0"%"', "0.0%"
    book.save(path)
    with pytest.raises(FileError, match="XLSX, row 3, column yield_: '12%' is not a number"):
        samples_in(path)


def test_the_user_settles_an_unclear_decimal_mark(saved):
    path = saved("x;y\n1,234;5\n")
    assert numbers_in(path, decimal=",") == [[1.234, 5]]
    assert numbers_in(path, decimal=".") == [[1234, 5]]


def test_another_encoding_must_be_named(saved):
    path = saved("T (°C),y\n1,2\n", "cp1252")
    with pytest.raises(FileError, match="--encoding"):
        samples_in(path)
    assert samples_in(path, encoding="cp1252").inputs[0].unit == "°C"


def test_columns_can_be_chosen(saved):
    samples = samples_in(saved("Flow Rate,T,t,error\n1,2,3,0.5\n"), "flow_rate", ["t"], "ERROR")
    assert (samples.points, samples.labels, samples.sigmas) == ([[3]], [1], [0.5])


def test_reads_the_sheet_that_holds_the_table(workbook):
    day = datetime.date(2026, 3, 1)
    rows = [[], [None, "Title"], [None, "day", "T", "p", "rate"], *([None, day, *row] for row in EXPECTED)]
    assert numbers_in(workbook(notes=[["Read me"]], data=rows)) == EXPECTED
    two = workbook(monday=rows, tuesday=[["x", "y"], [1, 2]])
    with pytest.raises(FileError, match="--sheet: 'monday', 'tuesday'"):
        numbers_in(two)
    assert numbers_in(two, sheet="Tuesday") == [[1, 2]]


def test_a_formula_that_was_never_calculated_is_not_an_empty_cell(workbook):
    with pytest.raises(FileError, match="row 3, column y: 'a formula with no saved result'"):
        numbers_in(workbook(data=[["x", "y"], [1, 2], [2, "=A3*2"]]))


def test_refuses_what_is_too_large_or_damaged(saved, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "other.xlsx", "w") as archive:
        archive.writestr("readme", "no workbook")
    with pytest.raises(FileError, match="not a readable xlsx"):
        samples_in(tmp_path / "other.xlsx")
    monkeypatch.setattr(sheets, "MOST_CELLS", 5)
    with pytest.raises(FileError, match="more than 5 cells"):
        samples_in(saved(CLEAN))


def test_says_how_to_get_openpyxl(workbook, monkeypatch):
    path = workbook(data=[["x", "y"], [1, 2]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(FileError, match="pip install openpyxl"):
        samples_in(path)


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("Flow rate (mL/min)", "Flow_rate", "mL/min"),
        ("c（J/(mol K)）", "c", "J/(mol K)"),
        ("[S] (mM)", "S", "mM"),
        ("log(T)", "log_T", None),
        ("lambda [nm]", "lambda_", "nm"),
        ("2θ", "x2θ", None),
    ],
)
def test_headers_become_names_and_units(header, name, unit):
    words, found = split_header(header)
    assert (to_name(words), found) == (name, unit)


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_header_gives_a_name_that_python_reads_unchanged(header):
    name = to_name(split_header(header)[0])
    assert not name or compile(name, "", "eval").co_names in ((name,), ())


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(alphabet='xy01,;.\t\n" -e#(K)\0', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("x,y\n" + text)
    try:
        samples = samples_in(path)
    except FileError as error:
        assert "any.csv" in str(error)
    else:
        assert len(samples.points) == len(samples.labels) > 0


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@settings(derandomize=True, deadline=None, max_examples=15)
@given(values=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20))
def test_written_numbers_come_back_exactly(tmp_path_factory, suffix, values):
    path = tmp_path_factory.getbasetemp() / f"numbers{suffix}"
    write_table(path, [["x", "y"], *([value, -value] for value in values)])
    assert numbers_in(path) == [[value, -value] for value in values]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_written_text_is_never_a_formula_and_comes_back(tmp_path, suffix):
    texts = ["=1+1", "+1", "-2+3", "@SUM(A1)", "'quoted", "a;=1+1", "a\t=1+1", "two\nlines", "'=1"]
    path = tmp_path / f"notes{suffix}"
    write_table(path, [["x", "note"], *([1.0, text] for text in texts)])
    notes = read_table(path, Reading()).require("note")
    assert [notes.text(index) for index in range(len(texts))] == texts
    if suffix == ".xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["B"]} == {"s"}
    else:
        # Whichever separator the spreadsheet assumes.
        assert not re.search(r'[,;\t\n]"?[-=+@]', path.read_text("utf-8"))
