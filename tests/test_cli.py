import json

from stillroom.cli.shared import echo_table, printable


def test_a_mistyped_command_gets_a_suggestion(make_repo):
    outcome = make_repo({}).cli("botstrap")
    assert (outcome.code, "Did you mean 'bootstrap'?" in outcome.err) == (2, True)


def test_prose_is_printed_as_it_is_and_control_characters_are_not():
    assert printable("oui\u00a0! 👨\u200d🔧 \x1b\u202e") == "oui\u00a0! 👨\u200d🔧 \\x1b\\u202e"


def test_a_table_sets_numbers_flush_right(capsys):
    echo_table(("n", "version", "name"), [("1,200", "1.2.3", "a"), (7, "10", "\x1b"), (None, "", "c")])
    assert capsys.readouterr().out.splitlines() == [
        "    n  version  name",
        "1,200  1.2.3    a",
        "    7  10       \\x1b",
        "                c",
    ]


def test_one_long_cell_does_not_pad_every_row(capsys):
    echo_table(("text", "name"), [("x" * 10_000, "a"), *[("y", "b")] * 100])
    printed = capsys.readouterr().out
    assert "x" * 10_000 in printed and len(printed) < 40_000


def test_a_repository_is_removed_by_a_path_from_the_folder_of_dash_c(make_repo, monkeypatch):
    here, there = make_repo({"a.py": ""}, "here"), make_repo({"b.py": ""}, "there")
    here.cli("repos", "add", ".", "../there")
    monkeypatch.chdir(here.root)
    assert json.loads(there.cli("repos", "remove", ".", "--json").out) == ["there"]
