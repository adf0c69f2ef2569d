from stillroom.graph import calls


def test_a_file_over_its_time_keeps_its_first_calls_and_says_so(make_repo, monkeypatch):
    monkeypatch.setattr(calls, "MAX_SECONDS", -1)
    project = make_repo({"a.py": "def f(): ...\n" + "f()\n" * 100, "b.py": "from a import f\nf()\n"}).project
    assert project.scan().skipped == {"a.py": "some of its calls took too long to resolve"}
    reasons = project.workspace.snapshots.current("graph").table("calls").filter(file="a.py")["reason"].to_list()
    assert reasons == ["name"] * 63 + ["cut short"] * 37
