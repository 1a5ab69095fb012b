import pytest

from lightforensics.core.errors import DataError
from lightforensics.core.tables import read_table

WESTERN = ["niño", "São Paulo", "é", "€5", "Ærø – “größe”", "ÅÄÖ", "µW/cm² ±3°"]


def read(folder, data):
    (path := folder / "table.csv").write_bytes(data)
    return read_table(path, lambda cells: cells == ["path", "group"], "a header")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_comes_back_as_it_was_typed(tmp_path, encoding):
    unicode = encoding != "cp1252"
    for word in [*WESTERN, "Москва", "東京", "😀"] if unicode else WESTERN:
        table = read(tmp_path, f"path,group\r\na.jpg,{word}\r\n".encode(encoding))
        assert table.rows == [(1, ["path", "group"]), (2, ["a.jpg", word])]
        assert table.assumed_encoding == (None if unicode else "Windows-1252")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_the_last_character_of_a_long_file(tmp_path, encoding):
    table = read(tmp_path, ("path,group\n" + "a.jpg,indoors\n" * 30_000 + "b.jpg,café").encode(encoding))
    assert table.rows[-1][1] == ["b.jpg", "café"]


@pytest.mark.parametrize(
    "data",
    [
        bytes(range(256)),
        "path,group\na.jpg,東京、大阪".encode("shift_jis"),
        "path,group\na.jpg,x".encode("utf-16")[:-1],
    ],
    ids=["binary", "Shift JIS", "cut"],
)
def test_other_bytes_are_refused(tmp_path, data):
    with pytest.raises(DataError, match="save it as CSV UTF-8"):
        read(tmp_path, data)
