import json
import random
import subprocess
import sys

import pytest

BAD = "def load():\n    try:\n        read()\n    except:\n        pass\n"
CLEAN = "def load():\n    return 1\n"


def found(repo, *words):
    outcome = repo.cli("guard", "--format", "json", *words)
    assert outcome.code in (0, 1), outcome.err
    return [(finding["rule"], finding["file"], finding["line"]) for finding in json.loads(outcome.out)]


def test_a_new_error_fails_with_no_bootstrap(make_repo):
    repo = make_repo({"app.py": CLEAN}).write({"new.py": BAD})
    outcome = repo.cli("guard", "--format", "json")
    (finding,) = json.loads(outcome.out)
    assert outcome.code == 1
    assert finding.pop("message").endswith("catch `Exception`.")
    assert finding == {
        "rule": "python-bare-except",
        "source": "builtin",
        "state": "violation",
        "file": "new.py",
        "line": 4,
    }
    assert repo.git("status", "--short") == "?? new.py"


def test_a_warning_is_shown_and_passes(make_repo):
    outcome = make_repo({"app.py": CLEAN}).write({"new.py": "from os import *\n"}).cli("guard", "--strict")
    assert outcome.code == 0
    assert "new.py:1: warning [python-star-import]" in outcome.out


def test_old_findings_show_only_with_all(make_repo):
    repo = make_repo({"app.py": BAD}).write({"app.py": "import os\n" + BAD})
    assert found(repo) == found(repo, "app.py") == []
    assert found(repo, "--all") == [("python-bare-except", "app.py", 5)]


def test_a_new_remark_on_an_old_finding_makes_nothing_new(make_repo):
    repo = make_repo({"app.py": BAD.replace("except:", "except:  # noqa")})
    assert found(repo.write({"app.py": BAD.replace("except:", "except:  # on purpose")})) == []


def test_of_two_like_findings_the_added_one_is_reported(make_repo):
    added = BAD.replace("load", "save").replace("read", "write")
    repo = make_repo({"app.py": BAD}).write({"app.py": added + BAD})
    assert found(repo) == [("python-bare-except", "app.py", 4)]


def test_moving_code_makes_nothing_new_but_copying_does(make_repo):
    repo = make_repo({"app.py": BAD}).write({"other.py": BAD})
    assert found(repo, "other.py") == [("python-bare-except", "other.py", 4)]
    repo.write({"app.py": "import os\n" + BAD})
    assert found(repo, "other.py") == [("python-bare-except", "other.py", 4)]
    repo.write({"app.py": CLEAN})
    assert found(repo) == found(repo, "other.py") == []


def test_no_rearrangement_of_old_code_is_new(make_repo):
    blocks = [f"def f{n}(items=[]):\n    return eval(text{n % 2})\n" for n in range(6)]
    repo, chance = make_repo({"a.py": "".join(blocks[:3]), "b.py": "".join(blocks[3:])}), random.Random(7)
    for _ in range(8):
        files = dict.fromkeys(("a.py", "b.py", "c.py"), "")
        for block in chance.sample(blocks, len(blocks)):
            nested = "class A:\n" + "".join(f"  {line}\n" for line in block.splitlines())
            files[chance.choice(list(files))] += chance.choice((block, nested, block.replace("\n", "\r\n")))
        assert found(repo.write(files)) == []
        files["c.py"] += "eval(text0)\n"
        assert len(found(repo.write(files))) == 1


def test_since_follows_renames_from_the_merge_base(make_repo):
    repo = make_repo({"app.py": BAD})
    repo.git("switch", "-qc", "work")
    repo.git("mv", "app.py", "moved.py")
    repo.commit({"moved.py": BAD + "breakpoint()\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"app.py": CLEAN})
    repo.git("switch", "-q", "work")
    assert found(repo) == []
    assert found(repo, "--since", "main") == [("python-debugger", "moved.py", 6)]


def test_a_shallow_clone_never_passes_silently(make_repo, tmp_path):
    origin = make_repo({"app.py": CLEAN})
    origin.git("branch", "old")
    origin.commit({"app.py": BAD})
    clone = make_repo({}, "clone", git=False)
    clone.git("clone", "-q", "--depth=1", "--no-single-branch", origin.root.as_uri(), ".")
    for ref, cause in (("HEAD~1", "names no commit"), ("origin/old", "shares no history")):
        outcome = clone.cli("guard", "--since", ref)
        assert (outcome.code, outcome.out) == (2, "")
        assert cause in outcome.err and "--unshallow" in outcome.err


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("eval(a)  # stillroom: ignore[python-exec]\neval(b)\n", [2]),
        ("# stillroom: ignore[other, python-exec]\neval(a)\neval(b)\n", [3]),
        ("eval(a)  # stillroom: ignore[python-assert]\n", [1]),
        ("eval('é stillroom: ignore[python-exec]')\n", [1]),
        ("# eval(a)\ntext = 'eval(a)'\n", []),
    ],
)
def test_only_a_comment_with_the_rules_id_silences_it(make_repo, code, lines):
    repo = make_repo({"app.py": CLEAN}).write({"new.py": code})
    assert [line for _, _, line in found(repo)] == lines


def test_a_rule_is_quiet_where_committed_code_contradicts_it(make_repo):
    repo = make_repo({"app.py": CLEAN}).write({f"m{n}.py": BAD for n in range(3)})
    assert len(found(repo)) == 3, "the code under review has no vote"
    repo.commit().write({"new.py": BAD})
    outcome = repo.cli("guard")
    assert outcome.code == 0
    assert "0 violations" in outcome.out and "python-bare-except" in outcome.out


def test_one_folders_practice_does_not_excuse_another(make_repo):
    files = {f"core/m{n}.py": CLEAN for n in range(120)} | {f"shell/m{n}.py": BAD for n in range(3)}
    repo = make_repo(files).write({"core/new.py": BAD, "shell/new.py": BAD})
    assert found(repo) == [("python-bare-except", "core/new.py", 4)]


def test_settings_switch_rules_on_and_off(make_repo):
    settings = '[guard]\nenable = ["python-assert"]\ndisable = ["python-exec"]\n'
    repo = make_repo({".stillroom/config.toml": settings}).write({"new.py": "assert a\neval(a)\n"})
    assert found(repo) == [("python-assert", "new.py", 1)]
    outcome = repo.write({".stillroom/config.toml": '[guard]\nenable = ["python-asert"]\n'}).cli("guard")
    assert outcome.code == 2 and "did you mean `python-assert`" in outcome.err


def test_a_packs_rules_cover_the_packages_that_use_it(make_repo):
    code = "export function A() { if (a) { useEffect(f) } }\n"
    repo = make_repo({"web/package.json": '{"dependencies": {"react": "19"}}', "api/package.json": "{}"})
    assert found(repo.write({"web/a.tsx": code, "api/a.tsx": code})) == [("react-conditional-hook", "web/a.tsx", 1)]


def test_named_paths(make_repo, tmp_path):
    repo = make_repo({"README.md": "eval(a)"}).write({"a/one.py": BAD, "b/two.py": BAD, "big.py": "#" * 2_100_000})
    assert (
        found(repo, "a", "README.md")
        == found(repo, str(repo.root / "a/one.py"))
        == [("python-bare-except", "a/one.py", 4)]
    )
    assert "big.py was not checked" in repo.cli("guard", "big.py").err
    assert "big.py was not checked" in repo.cli("guard").err
    (tmp_path / "outside.py").write_text(BAD)
    assert [repo.cli("guard", name).code for name in ("missing.py", "../outside.py")] == [2, 2]


def test_outside_git_every_finding_is_new(make_repo):
    outcome = make_repo({"app.py": BAD}, git=False).cli("guard")
    assert outcome.code == 1 and "no commit to compare with" in outcome.err


def test_a_recorded_exception_keeps_no_secret_and_still_counts(make_repo):
    token = "ghp_" + "a1B2" * 9
    recipe = 'title = "No login"\ncheck = { type = "regex", forbid = "login" }\n'
    repo = make_repo({".stillroom/recipes/a.toml": recipe, "app.py": f"login('{token}')\n"})
    assert token not in repo.cli("guard").out
    repo.cli("recipes", "approve", "a")
    assert "login('[secret]')" in (repo.root / ".stillroom/recipes/a.toml").read_text()
    assert found(repo) == []


def test_sarif_has_what_code_scanning_requires(make_repo):
    repo = make_repo({"app.py": CLEAN}).write({"my file.py": "eval(a)\neval(a)\n"})

    def scanned():
        return json.loads(repo.cli("guard", "--format", "sarif").out)["runs"][0]

    run = scanned()
    (rule,) = run["tool"]["driver"]["rules"]
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert [(result["ruleId"], result["level"]) for result in run["results"]] == [(rule["id"], "error")] * 2
    assert run["results"][1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20file.py"},
        "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 8},
    }
    marks = [result["partialFingerprints"] for result in run["results"]]
    assert marks[0] != marks[1]
    repo.write({"my file.py": "import os\neval(a)\neval(a)\n"})
    assert [result["partialFingerprints"] for result in scanned()["results"]] == marks


def test_the_guard_imports_nothing_heavy(make_repo):
    recipe = 'title = "No sleeping"\ncheck = { type = "facts", forbid = { name = "time.sleep" } }\n'
    repo = make_repo({".stillroom/recipes/awake.toml": recipe}).write({"new.py": "import time\ntime.sleep(eval(a))\n"})
    command = [sys.executable, "-X", "importtime", "-m", "stillroom", "guard"]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "[awake]" in done.stdout and "[python-exec]" in done.stdout
    assert not imported & {"polars", "dagster", "sqlalchemy", "pydantic", "rich", "numpy", "duckdb", "tomlkit"}


def test_an_expression_sees_code_inside_a_string_but_not_its_text(make_repo):
    recipe = 'title = "No clock"\ncheck = { type = "regex", forbid = \'now\\(\' }\n'
    code = 'a = "now()"\nb = f"{now()}"\nc = f"{\'now()\'}"  # now()\nd = "é";now()\n'
    repo = make_repo({".stillroom/recipes/clock.toml": recipe, "app.py": code})
    assert [line for _, _, line in found(repo)] == [2, 4]


def test_a_pass_says_when_there_was_little_to_check(make_repo):
    repo = make_repo({"app.py": CLEAN})
    assert all(hint in repo.cli("guard").err for hint in ("no source file has changed", "only built-in rules"))
    outcome = repo.write({".stillroom/recipes/a.toml": 'title = "Be kind"\n', "new.py": BAD}).cli("guard")
    assert (outcome.out.splitlines()[-1], outcome.err) == ("1 violation in 1 file checked (1 error)", "")


@pytest.mark.parametrize(
    ("glob", "covered"),
    [
        (".", ["a.py", "pkg/b.py", "pkg/one/src/c.py", "pkg/one/src/deep/d.py"]),
        ("pkg/*", ["pkg/b.py"]),
        ("pkg/*/src", ["pkg/one/src/c.py", "pkg/one/src/deep/d.py"]),
        ("pkg/*/", ["pkg/one/src/c.py", "pkg/one/src/deep/d.py"]),
        ("**/deep/", ["pkg/one/src/deep/d.py"]),
        ("**/c.py", ["pkg/one/src/c.py"]),
    ],
)
def test_a_glob_may_name_folders(make_repo, glob, covered):
    recipe = f'title = "No x"\nscope.paths = ["{glob}"]\ncheck = {{ type = "regex", forbid = "x" }}\n'
    files = dict.fromkeys(("a.py", "pkg/b.py", "pkg/one/src/c.py", "pkg/one/src/deep/d.py"), "x\n")
    assert [file for _, file, _ in found(make_repo(files | {".stillroom/recipes/a.toml": recipe}))] == covered


def test_a_file_named_like_an_option_is_checked(make_repo):
    """pre-commit puts the staged files after the options, with no `--` between."""
    repo = make_repo({"--strict": ""}).write({"-hot.py": BAD, "b.py": BAD})
    assert found(repo, "--strict", "-hot.py") == [("python-bare-except", "-hot.py", 4)]
    assert len(found(repo, "--strict")) == 2
    assert "No such option" in repo.cli("guard", "--stritc").err


@pytest.mark.parametrize(
    ("name", "code", "measure", "value"),
    [
        ("a.py", "if a:\n    if b:\n        def f():\n            if c:\n                pass\n", "nesting", 1),
        ("a.py", "def f():\n    return [x for x in a if x]\n", "nesting", 0),
        ("a.go", "package a\nfunc f() {\n\tfor i := 0; i < 3; i++ {\n\t}\n}\n", "nesting", 1),
        ("a.go", "package a\nfunc f() {\n\tfor i := 0; i < 3; i++ {\n\t}\n}\n", "complexity", 2),
        ("a.py", "def f():\n    return [x for x in a if x or b]\n", "complexity", 4),
        ("a.ts", "function f() {\n  if (a) {} else if (b) { while (c) {} }\n}\n", "nesting", 2),
        ("a.ts", "function f() {\n  if (a) {} else if (b) { while (c) {} }\n}\n", "complexity", 4),
    ],
)
def test_a_function_is_measured_by_its_own_blocks(make_repo, name, code, measure, value):
    recipe = f'title = "Small"\ncheck = {{ type = "limit", of = "{measure}", at_most = -1 }}\n'
    assert f"(f: {value})" in make_repo({".stillroom/recipes/a.toml": recipe, name: code}).cli("guard").out


def test_a_pattern_may_quote_a_bracket(make_repo):
    recipe = """title = "No"\nscope.languages = ["python"]\ncheck = { type = "pattern", forbid = '$A.split("(")' }\n"""
    repo = make_repo({".stillroom/recipes/a.toml": recipe, "a.py": 'a.split(",")\na.split("(")\n'})
    assert found(repo) == [("a", "a.py", 2)]
