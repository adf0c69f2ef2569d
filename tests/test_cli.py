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
