import pytest

JAVA = "{}\nclass A {{ void f() {{ {}; }} }}\n"
CSHARP = "{}\nclass A : Base {{ void F() {{ {}; }} }}\n"


def judged(make_repo, check, files):
    recipe = f'title = "A rule"\n[check]\ntype = "facts"\n{check}\n'
    findings = make_repo({".stillroom/recipes/a.toml": recipe, **files}).project.guard().findings
    return [(finding.line, finding.state) for finding in findings]


@pytest.mark.parametrize(
    ("forbidden", "file", "code"),
    [
        ("java.util.List.of", "A.java", JAVA.format("import java.util.*;", 'List.of("a")')),
        ("java.util.Date.*", "A.java", JAVA.format("import java.util.*;", "new Date()")),
        ("org.junit.Assert.fail", "A.java", JAVA.format("import static org.junit.Assert.*;", "fail()")),
        ("java.lang.Thread.sleep", "A.java", JAVA.format("", "Thread.sleep(1)")),
        ("java.util.UUID.randomUUID", "a.kt", "import java.util.*\nfun f() { UUID.randomUUID() }\n"),
        ("kotlin.io.println", "a.kt", "\nfun f() { println(1) }\n"),
        ("System.IO.File.*", "a.cs", CSHARP.format("using System.IO;", 'File.Delete("a")')),
        ("System.Math.Abs", "a.cs", CSHARP.format("using static System.Math;", "Abs(1)")),
        ("time.sleep", "a.py", "from time import *\nsleep(1)\n"),
        ("datetime.datetime.now", "a.py", "from datetime import *\ndatetime.now()\n"),
        ("std.fs.File.open", "a.rs", 'use std::fs::*;\nfn f() { File::open("a"); }\n'),
        ("std.sort", "a.cpp", "using namespace std;\nvoid f() { sort(a); }\n"),
    ],
)
def test_a_wildcard_import_hides_no_name(make_repo, forbidden, file, code):
    assert judged(make_repo, f'forbid.name = "{forbidden}"', {file: code}) == [(2, "violation")]


@pytest.mark.parametrize(
    ("forbidden", "file", "code"),
    [
        ("java.util.List.of", "A.java", JAVA.format("import io.vavr.collection.*;", 'List.of("a")')),
        ("java.util.List.of", "A.java", JAVA.format("import java.util.*; import io.vavr.List;", 'List.of("a")')),
        (
            "java.util.List.of",
            "A.java",
            JAVA.format("import java.util.*; class List { static void of(String a) {} }", 'List.of("a")'),
        ),
        ("java.lang.*", "A.java", JAVA.format("", "Other.run()")),
        ("a.B.field.run", "A.java", JAVA.format("import static a.B.field;", "run()")),
        ("System.IO.File.*", "a.cs", CSHARP.format("using System.IO;", "File(bytes)")),
        ("numpy.random.seed", "a.py", "from numpy import *\nimport random\nrandom.seed()\n"),
        ("time.time", "a.py", "from time import *\nsleep(1)\n"),
    ],
)
def test_a_namesake_is_no_violation(make_repo, forbidden, file, code):
    assert judged(make_repo, f'forbid.name = "{forbidden}"', {file: code}) == []


def test_a_name_that_the_project_may_import_for_every_file_is_uncertain(make_repo):
    files = {"a.cs": CSHARP.format("", "Console.WriteLine(1)")}
    assert judged(make_repo, 'forbid.name = "System.Console.WriteLine"', files) == [(2, "uncertain")]


def test_what_a_rule_expects_is_found_through_a_wildcard(make_repo):
    code = "import java.io.*;\nclass A implements Serializable {}\nclass B {}\n"
    check = 'when.kind = "type"\nexpect.extends = "java.io.Serializable"'
    assert judged(make_repo, check, {"A.java": code}) == [(3, "violation")]
