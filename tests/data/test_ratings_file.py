import csv
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fmtheory.data import read_ratings, tables

ROWS = [["mia", "Alien", 4.0], ["mia", "Big", 2.5], ["jun", "Alien", 1.0]]
BODY = "mia,Alien,4\nmia,Big,2.5\njun,Alien,1\n"
CLEAN = "user,item,rating\n" + BODY
WIDE = {"layout": "wide"}


@pytest.fixture
def read(tmp_path):
    def read(content, name="my ratings.csv", **arguments):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_ratings(path, **arguments)

    return read


def rows(table):
    return table[["user", "item", "rating"]].to_numpy().tolist()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("separator", [",", ";", "\t", "::", "|", " ", "   ", ", ", " ; "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n"])
def test_separators_and_line_endings_are_found(read, separator, newline):
    for text in CLEAN, BODY, "\ufeff" + CLEAN, "\ufeff" + BODY.rstrip():
        assert rows(read(text.replace(",", separator).replace("\n", newline))) == ROWS


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("USER_ID,Movie Title,Rating (1-5)\n" + BODY, {}),
        ("Score,ISBN,User-ID\n4,Alien,mia\n2.5,Big,mia\n1,Alien,jun\n", {}),
        ("userId,title,movieId,stars\nmia,a,Alien,4\nmia,b,Big,2.5\njun,a,Alien,1\n", {}),
        ("Cinema night, week 3\nExported by the club, Tuesday, at noon\n\n" + CLEAN, {}),
        ("Cinema night,,\n,,\n" + CLEAN + ",,\n", {}),
        ("Ratings of the club\n# user, item, rating\n" + BODY, {"columns": [0, 1, 2]}),
        ("sep=;\nuser;item;rating\nmia;Alien;4,0\nmia;Big;2,5\njun;Alien;1\n", {}),
        ("mia Alien 4\nmia \tBig 2,5 \n  jun Alien 1\n", {}),
        (CLEAN.replace("\n", ",\n"), {}),
        (",user,item,rating\n0,mia,Alien,4\n1,mia,Big,2.5\n2,jun,Alien,1\n", {}),
        (",user,item,rating\n,mia,Alien,4\n,mia,Big,2.5\n,jun,Alien,1\n", {}),
        ("mia,Alien,4,a;b;c\nmia,Big,2.5,a;b;c\njun,Alien,1,a;b;c\n", {}),
        (CLEAN + "user,item,rating\njun,Big,\n", {}),
        (CLEAN + "jun,Big,99.00\njun,Cars,na\n", {"missing": [99, "NA"]}),
        (CLEAN + "jun,Big,0\n", {"missing": 0}),
        (CLEAN.replace(",", "~"), {"separator": "~"}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        ("Poll\n이름,영화,평점\n" + BODY, {"columns": ["이름", "영화", "평점"]}),
        ("Who,What,How much\n" + BODY, {"columns": ["who", 1, "how much"]}),
        ("who,what,points\n" + BODY, {"columns": [0, 1, 2]}),
        ("Alien,9,mia,4\nBig,9,mia,2.5\nAlien,9,jun,1\n", {"columns": [2, 0, 3]}),
        ("who,Alien,Big\nmia,4,2.5\njun,1,\n", WIDE),
        ("Cinema night, week 3\n\n,Alien,Big\nkai,,\nmia,4,2.5\njun,1\n", WIDE),
        ("who;Alien;Big\nmia;4;2,5\njun;1;99\n", {**WIDE, "missing": 99}),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text, arguments):
    assert rows(read(text, **arguments)) == ROWS


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", {}, "is empty"),
        ("user,item,rating\n", {}, "has no ratings"),
        ("\n" + CLEAN + "\njun,Big,superb\n", {}, "line 7: the rating 'superb'.*missing='superb'"),
        ('user,item,rating\nmia,"two\nlines",4\nmia,Big,inf\n', {}, "line 4: the rating 'inf'"),
        (CLEAN + "jun,Big,1e999\n", {}, "line 5: the rating '1e999'"),
        (CLEAN + ",Big,3\n", {}, "line 5: a rating has no user"),
        (CLEAN + "Total,,7.5\n", {}, "line 5: a rating has no item"),
        (CLEAN + "jun,Big,3,5\n", {}, "line 5: this has 4 cells, but line 1 has 3"),
        ("1,7,4,900\n1,8,901\n", {}, "line 2: this has 3 cells, but line 1 has 4"),
        (CLEAN + 'jun,"Big,3\nkai,Big,2\n', {}, "line 5: .*quotation mark"),
        ("kai,Big,3\n" + CLEAN, {}, "line 1: this looks like a rating"),
        ("kai,3\n" + BODY, {}, "line 1: .*lacks a user, an item and a rating"),
        ("p,q,r\n" + BODY, {}, r"line 1: .*columns=.*layout='wide'"),
        ("user,10,20\n1,4,3\n", {}, "layout='wide'"),
        (",10,20\n1,4,3\n", {}, "layout='wide'"),
        ("user,item,rating,score\nmia,Big,1,2\n", {}, "two ways.*columns="),
        (CLEAN.replace(",", "~"), {}, "separator="),
        (CLEAN, {"columns": ["user", "film", "rating"]}, "line 1: .*lacks columns="),
        (BODY, {"columns": [0, 1, 3]}, "line 1: .*lacks columns="),
        (CLEAN, {"columns": [0, 0, 2]}, "three different"),
        (CLEAN, {"columns": [0, 1, -1]}, "three different"),
        (CLEAN, {"layout": "tall"}, "'long' or 'wide'"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {**WIDE, "columns": [0, 1, 2]}, "Leave out columns="),
        ((CLEAN + "René,Big,3\n").encode("cp1252"), {}, "line 5: .*encoding="),
        (CLEAN.encode("utf-16-le"), {}, "encoding="),
        ("a;b;7\na;c;1,250\n", {}, "line 2: .*decimal="),
        ("a;b;2,5\na;c;1.250\n", {}, "line 2: .*decimal="),
        ("a;b;2,5\n", {"decimal": "."}, "line 1: the rating '2,5'"),
        ("mia,4,2.5\njun,1,3\n", WIDE, "line 1: .*row of item names"),
        ("who,Alien,Big\nmia,good,bad\njun,1,3\n", WIDE, "line 2: the rating 'good'"),
        ("who,Alien,Big\nmia,4,2,5\n", WIDE, "line 2: this has 4 cells"),
        ("who Alien Big\nmia 4 2\njun   3\n", WIDE, "line 3: this has 2 cells"),
        ("who,Alien,Big\nmia,4,2\nAverage,4,2\n", WIDE, "line 3: 'Average' looks like a summary"),
        ("who,Alien,Total\nmia,4,4\n", WIDE, "line 1: 'Total' looks like a summary"),
        (CLEAN, {"name": "old.xls"}, "save it as .csv or .xlsx"),
        (CLEAN, {"name": "renamed.xlsx"}, "not an Excel workbook"),
    ],
)
def test_what_cannot_be_known_is_refused_with_its_place_and_remedy(read, text, arguments, message):
    with pytest.raises(ValueError, match=message):
        read(text, **arguments)


@pytest.mark.parametrize(
    ("cells", "decimal", "numbers"),
    [
        (["1,250", "2,5"], None, [1.25, 2.5]),
        (["1.250", "−3"], None, [1.25, -3]),
        (["1,250", "1,250.5"], ".", [1250, 1250.5]),
        (["1,250", "1.250,5"], ",", [1.25, 1250.5]),
    ],
)
def test_decimal_marks(read, cells, decimal, numbers):
    text = "".join(f"a;b;{cell}\n" for cell in cells)
    assert read(text, decimal=decimal).rating.tolist() == numbers


def test_ids_stay_text_and_zeros_and_repeats_stay_ratings(read):
    table = read("01,None,0\n1,nan,-1.5\n1,nan,2\n2e1,<b>$x$,1\n")
    assert rows(table) == [
        ["01", "None", 0],
        ["1", "nan", -1.5],
        ["1", "nan", 2],
        ["2e1", "<b>$x$", 1],
    ]
    assert table.rating.dtype == float


def test_other_columns_follow_as_text(read):
    table = read("when,score,userId,user,item,,when\n05,4,1,mia,7,x,y\n")
    assert list(table) == ["user", "item", "rating", "when", "user_3", "column_5", "when_6"]
    assert table.iloc[0].tolist() == ["1", "7", 4, "05", "mia", "x", "y"]
    assert read("3::8::5::900\n").iloc[0].tolist() == ["3", "8", 5, "900"]


def test_composed_and_decomposed_letters_are_one_id(read):
    text = f"민준,a,1\n{unicodedata.normalize('NFD', '민준')},b,2\n"
    assert read(text).user.tolist() == ["민준", "민준"]


def test_a_wide_table_may_number_its_items(read):
    assert rows(read("user,10,20\n1,,3\n", **WIDE)) == [["1", "20", 3]]


def test_a_workbook_reads_like_a_text_file(read):
    cells = [
        ["Cinema night"],
        [],
        ["User", "Film", "Score", "Note"],
        *ROWS,
        [7, "007", "3,5", "ok"],
    ]
    content = workbook(notes=[["Read me"]], spring=cells, blank=[])
    assert rows(read(content, "club.xlsx")) == [*ROWS, ["7", "007", 3.5]]
    wide = workbook(poll=[[None, "Alien", "Big"], ["mia", 4, 2.5], ["jun", 1]])
    assert rows(read(wide, "poll.xlsx", **WIDE)) == ROWS


def test_a_workbook_with_two_tables_needs_a_choice(read):
    content = workbook(spring=[[], ["kai", "Big", 3], ["kai", "Cars", "?"]], autumn=ROWS)
    assert rows(read(content, "club.xlsx", sheet="autumn")) == ROWS
    for sheet in None, "winter":
        with pytest.raises(ValueError, match=r"\['spring', 'autumn'\].*sheet="):
            read(content, "club.xlsx", sheet=sheet)
    with pytest.raises(ValueError, match="club.xlsx, row 3"):
        read(content, "club.xlsx", sheet="spring")


def test_the_size_limit_counts_a_workbook_unpacked(read, monkeypatch):
    content = workbook(ratings=ROWS * 300)
    monkeypatch.setattr(tables, "MAX_BYTES", len(content))
    for name, big in ("big.xlsx", content), ("big.csv", BODY * 1000):
        with pytest.raises(ValueError, match="the limit is"):
            read(big, name)


IDS = st.text("ab07 ,;|:\"'é<$", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(IDS, IDS, st.floats(-1e6, 1e6)).map(list), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, written, separator):
    path = tmp_path_factory.getbasetemp() / "round trip.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["user", "item", "rating"], *written])
    assert rows(read_ratings(path)) == written
