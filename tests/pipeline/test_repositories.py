import base64
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stillroom.errors import UsageError
from stillroom.source.remote import is_url, public_url

PASSWORD = "hunter2-of-the-test"


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("https://me:pw@example.com/a/b.git", "https://example.com/a/b.git"),
        ("HTTPS://token@example.com:8443/b?private_token=x#y", "https://example.com:8443/b"),
        ("https://me@work:p@ss@example.com/b@c", "https://example.com/b@c"),
        ("ssh://git:pw@example.com:22/b", "ssh://git@example.com:22/b"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
        ("file:///C:/code/b", "file:///C:/code/b"),
    ],
)
def test_a_public_url_has_no_credentials(url, public):
    assert is_url(url)
    assert public_url(url) == public


def test_what_is_not_a_url():
    assert not any(map(is_url, ["C:/code/b", "a:b", "../b.git", "-oProxyCommand=x@y:z", "ext::sh -c x"]))
    with pytest.raises(UsageError, match="percent-encode") as refusal:
        public_url("https://me:pass/word@example.com/b")
    assert "pass/word" not in str(refusal.value)


@pytest.fixture
def private_server(tmp_path):
    """Serves the test's folder over git's plain HTTP protocol, to those with the password."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] == f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}":
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            return self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_private_url_is_cloned_and_updated_and_its_password_never_shown(make_shop, private_server, home):
    shop = make_shop()
    shop.git("update-server-info")
    for login in ("", f"me:{PASSWORD}-wrong@"):
        refused = shop.cli("repos", "add", f"http://{login}{private_server}/shop/.git")
        assert (refused.code, refused.err.count("\n")) == (2, 1)
        assert f"cannot fetch http://{private_server}/shop/.git" in refused.err
        assert PASSWORD not in refused.err

    first = shop.cli("bootstrap", f"http://me:{PASSWORD}@{private_server}/shop/.git")
    shop.add_service("gift").commit().git("update-server-info")
    second, listed = shop.cli("backfill"), shop.cli("repos", "list")

    assert (first.code, second.code) == (0, 0), second.out
    [clone] = home.glob("clones/*/shop")
    assert (clone / "shop/services/gift.py").exists()
    assert PASSWORD not in f"{first}{second}{listed}"
    holding_it = [path for path in home.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]
    assert holding_it == [clone / ".git/config"]

    assert shop.cli("repos", "remove", "shop").code == 0
    assert not clone.exists()
    assert not list(home.glob("repositories/shop/snapshots/*/*"))


def test_a_list_of_repositories_is_backfilled_past_a_broken_one(make_shop, tmp_path, instance):
    first, second, doomed = make_shop("one/api"), make_shop("two/api"), make_shop("doomed")
    listing = (
        f"\ufeff# Ours\r\n\r\ndoomed  # for now\r\n one/api \r\nmissing\r\n{second.root.as_uri()}\r\none/api/shop\r\n"
    )
    (tmp_path / "list.txt").write_bytes(listing.encode())

    added = first.cli("repos", "add", str(tmp_path / "list.txt"), "--json")

    assert added.code == 2
    assert "missing does not exist" in added.err
    assert [entry["key"] for entry in json.loads(added.out)] == ["doomed", "api", "api-2"]
    assert sorted(instance.get_dynamic_partitions("repositories")) == ["api", "api-2", "doomed"]

    shutil.move(doomed.root, tmp_path / "elsewhere")
    outcome = first.cli("backfill", "doomed", "api", "api-2", "--dimension", "observability-logging", "--json")

    assert outcome.code == 1
    table = [(row["repository"], row["state"], row["attempts"], row["recipes"] > 0) for row in json.loads(outcome.out)]
    assert table == [("doomed", "failed", 3, False), ("api", "completed", 1, True), ("api-2", "completed", 1, True)]
    assert outcome.err.index("api-2: completed") < outcome.err.index("(attempt 2)")
    assert "has moved" in first.cli("repos", "list").out

    assert first.cli("repos", "remove", "api").code == 0
    assert first.cli("backfill", "api").code == 2
    assert (first.root / "shop/log.py").exists()
    assert "api" not in instance.get_dynamic_partitions("repositories")
