import gzip

import pytest

from stillroom import UsageError
from stillroom.source.jsonl import read_jsonl
from stillroom.store.database import open_database
from stillroom.store.usage import UsageEvent, record_usage

LINES = '{"a": "é\u2028"}\n\n{"a": "b"}'


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "data", [LINES.encode(), LINES.replace("\n", "\r\n").encode("utf-8-sig"), LINES.encode("utf-16")]
)
def test_json_lines_read_alike_however_they_were_saved(tmp_path, data, pack):
    (tmp_path / "log").write_bytes(pack(data))
    assert list(read_jsonl(tmp_path / "log", dict)) == [(1, {"a": "é\u2028"}), (3, {"a": "b"})]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"{}\n\n{oops\n", "log, line 3"),
        (b"[]", "log, line 1"),
        (b'{"a":' * 100_000, "log, line 1"),
        (gzip.compress(b"{}\n" * 99)[:-9], "damaged gzip"),
    ],
    ids=["syntax", "shape", "nesting", "truncated"],
)
def test_bad_json_lines_name_the_place(tmp_path, data, message):
    (tmp_path / "log").write_bytes(data)
    with pytest.raises(UsageError, match=message):
        list(read_jsonl(tmp_path / "log", dict))


def test_an_event_is_recorded_once(home):
    first = [UsageEvent(1, ("file:a", "file:b"), "task"), UsageEvent(2, ("skill:x",), key="call-1")]
    again = [UsageEvent(1.0, ("file:b", "file:a"), "task"), UsageEvent(2.5, ("skill:x",), key="call-1")]
    with open_database(home).writing() as connection:
        assert record_usage(connection, "one", first + first) == 2
        assert record_usage(connection, "one", again) == 0
        assert record_usage(connection, "two", again) == 2
