import json
import shutil
import subprocess
import sys

import dagster as dg
import jsonschema

from stillroom.pipelines.instance import open_instance
from stillroom.resonance import spool

SERVER = [sys.executable, "-m", "stillroom", "mcp"]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def recipe(title, file, line, **more):
    return {"title": title, "do": title, "why": "One way.", "evidence": [{"file": file, "line": line}], **more}


RAISES = recipe(
    "Refuse an empty item by raising `ShopError`",
    "shop/cart.py",
    7,
    check={"type": "regex", "forbid": "raise ValueError", "prefer": "raise ShopError"},
)
SAYS = recipe("Each update ends by reporting its item to `say`", "shop/stock.py", 8)


def test_everyday_tools(shop, connect, tmp_path, make_repo):
    with connect(shop.root) as agent:
        tools = agent.tools()
        for tool in tools.values():
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
            assert "path" in tool.input_schema["properties"]
            assert 0 < len(tool.description) < 2048
        assert "shop/cart.py:8  update_cart" in agent("graph", question="callers", symbol="say")
        assert "shop/log.py:1" in agent("graph", question="callees", symbol="update_cart")
        assert "2     print(text)" in agent("read_lines", file="shop/log.py")
        assert agent("search_code", pattern=r"raise \w+").startswith("3 lines in 3 files")
        assert "`shop`" in agent("panorama")
        assert agent("try_check", check=RAISES["check"]).startswith("It holds.\nplaces that follow it: 3")
        assert "file shop/invoice.py" in agent("recall", task="update the invoice")
        assert "no-print (active" in agent("recipes")
        assert "**Do:** Call `log.say`." in agent("recipes", id="no-print")
        agent("note", text="The warehouse closes on Sundays")
        assert "unreviewed) The warehouse closes" in agent("search", query="warehouse")

        shop.write({"shop/cart.py": "from shop.log import say\n\n\ndef empty():\n    say(1)\n    print(1)\n"})
        callers = agent("graph", question="callers", symbol="say")
        assert "shop/cart.py:5  empty" in callers
        assert "update_cart" not in callers
        assert "shop/cart.py:6: error [no-print]" in agent("guard", files=["shop/cart.py"])
        [event] = spool.tail(shop.project.workspace)
        assert (event.task, event.used) == ("update the invoice", ("file:shop/cart.py",))

        (shop.root / "shop/invoice.py").unlink()
        assert "file shop/invoice.py" not in agent("recall", task="update the invoice")
        shop.git("worktree", "add", "-q", str(tmp_path / "other"))
        assert "update_cart" in agent("graph", question="callers", symbol="say", path=str(tmp_path / "other"))
        stranger = make_repo({"a.py": "x = 1\n"}, "stranger")
        assert "leave `path` out" in agent("read_lines", fails=True, file="a.py", path=str(stranger.root))
        assert "did you mean `update_stock`" in agent("graph", fails=True, question="impact", symbol="update_stok")
        assert "the fields are task, k?" in agent("recall", fails=True, query="x")
        assert "use one of recall" in agent("remember", fails=True)
        assert "call `bootstrap` first" in agent("dimension_guide", fails=True, dimension="architecture")


def test_a_mission_is_verified_kept_and_resumed(shop, connect, home):
    contradicted = recipe(
        "Never raise `ShopError`; return `None`",
        "shop/cart.py",
        7,
        check={"type": "regex", "forbid": "raise ShopError"},
    )
    batch = [RAISES, recipe("Retry with `backoff`", "shop/cart.py", 5), contradicted, {"title": "Half"}, RAISES]
    with connect(shop.root) as agent:
        assert 'dimension="architecture"' in agent("bootstrap")
        assert "class ShopError" in agent("dimension_guide", dimension="error-resilience")
        verdicts = agent("submit_knowledge_batch", dimension="error-resilience", recipes=batch)
        for reason in (
            "1. accepted",
            "cart.py:5 does not show it",
            "contradicts it in 3",
            "field `do`",
            "repeats item 1",
        ):
            assert reason in verdicts
        agent("dimension_complete", dimension="error-resilience", summary="One error type.")
        kept = agent("submit_knowledge_batch", dimension="architecture", recipes=[SAYS]).split()[3]
        assert "is off here" in agent("dimension_guide", fails=True, dimension="go-module")

    with connect(shop.root) as agent:
        assert "up for review: 1" in agent("dimension_complete", dimension="architecture", summary="Flat.")
        pending = {found.title for found in shop.project.recipes(state="pending")}
        assert pending == {RAISES["title"], SAYS["title"]}
        with open_instance(home) as instance:
            events = [
                r.asset_materialization for r in instance.fetch_materializations(dg.AssetKey("produce"), 2).records
            ]
        assert [(e.partition, e.metadata["analyst"].value, e.metadata["accepted"].value) for e in events] == [
            ("architecture|repo", "agent", 1),
            ("error-resilience|repo", "agent", 1),
        ]
        shop.write({"shop/extra.py": "raise ValueError\n"})
        assert agent("guard").startswith("0 violations"), "what a model wrote is not enforced before review"
        (shop.root / "shop/extra.py").unlink()

        agent("dimension_complete", dimension="architecture", summary="Flat.", withdraw=[kept])
        shop.write({"shop/errors.py": "class ShopError(RuntimeError):\n    pass\n"})
        shutil.rmtree(home / "repositories/repo/snapshots")
        assert "propagation, recovery): due again: shop/errors.py changed" in agent("bootstrap")
        assert [found.title for found in shop.project.recipes(state="pending")] == [RAISES["title"]]


def test_stdout_is_only_protocol_and_the_server_ends_with_stdin(tmp_path, home):
    with subprocess.Popen(SERVER, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}),
            file=server.stdin,
            flush=True,
        )
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "stillroom"
        assert (server.communicate(timeout=60)[0], server.returncode) == ("", 0)
    assert not home.exists()


def test_a_client_may_send_more_than_a_pipe_holds_before_it_reads(tmp_path):
    requests = [{"id": 0, "method": "initialize", "params": HELLO}, {"method": "notifications/initialized"}]
    requests += [{"id": n, "method": "tools/list", "params": {"_meta": {"pad": "é" * 100_000}}} for n in range(1, 21)]
    with subprocess.Popen(SERVER, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **each}).encode() + b"\n" for each in requests)
        server.stdin.flush()
        answers = [json.loads(server.stdout.readline()) for _ in range(21)]
    assert sorted(answer["id"] for answer in answers if "result" in answer) == list(range(21))


def test_an_endless_request_ends_the_server(tmp_path):
    done = subprocess.run(SERVER, cwd=tmp_path, input=b"x" * (65 << 20), capture_output=True, timeout=60)
    assert b"over 64 MiB" in done.stderr
    assert b"Traceback" not in done.stderr
