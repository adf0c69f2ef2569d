"""Budgets, context, tiers and what is done again."""

import json
import random
import threading

import httpx2
import pytest

from claude.conftest import ERRORS, SUBJECTS, diligent, service
from claude.messages_api import KEY, MAX_BYTES, Refuse, Say, serving, tokens
from claude.scripted import Diligent, Tireless, is_analysis, subject_of
from stillroom.analysts.claude.budget import CONTEXT_TOKENS, turns_for
from stillroom.analysts.claude.context import Context

TIER = (ERRORS, "concurrency-async", "data-event-flow")


def analysed(api):
    return {subject_of(request) for request in filter(is_analysis, api.requests)}


def test_turns_grow_with_the_repository():
    assert [turns_for(files) for files in (1, 40, 70, 100, 124, 200, 9_000)] == [24, 24, 28, 32, 34, 40, 40]


def test_a_tier_runs_three_at_a_time_and_hands_its_findings_on(serve, fill):
    together = threading.Barrier(3, timeout=60)

    class Hinting(Diligent):
        def analyse(self, name, turn, request):
            if turn == 1 and name in TIER:
                together.wait()
            say = super().analyse(name, turn, request)
            if turn == 4:
                say.calls[0][1]["hints"] = {ERRORS: f"look at what {name} saw"}
            return say

    api = serve(diligent(Hinting))
    run = fill("architecture", *TIER)
    opening = next(request.opening for request in api.requests if subject_of(request) == ERRORS)
    assert "architecture: New code goes through" in opening and "look at what architecture saw" in opening
    assert [effort.accepted for effort in run.efforts.values()] == [3] * 4
    assert run.report().usage.total == api.totals().total()
    later = [request for request in api.requests if is_analysis(request)][1:]
    assert all(request.usage["cache_read_input_tokens"] for request in later)


@pytest.mark.parametrize("cap", [1, 45_000, 70_000])
def test_the_cap_is_never_passed(serve, fill, cap):
    api = serve()
    run = fill(*TIER, token_cap=cap)
    assert api.totals().total() <= cap
    assert "--token-cap" in " ".join(run.report().lines())


def test_a_model_that_uses_every_turn_stays_within_the_context_budget(serve, fill, shop):
    subjects = [f"{subject}{n}" for subject in SUBJECTS for n in range(7)]
    files = {f"shop/services/{subject}.py": service(subject, 30) for subject in subjects}
    shop.commit(files)
    api = serve(Tireless(list(files)))
    effort = fill().efforts[ERRORS]
    assert effort.accepted == 7 and "trimmed old tool results" in " ".join(effort.notes)
    assert sum(effort.phases[phase] for phase in ("SCAN", "EXPLORE", "VERIFY")) > 20
    assert max(request.usage.total() for request in api.requests) < CONTEXT_TOKENS


def test_compaction_takes_three_steps_and_keeps_calls_paired_and_findings_in_view():
    chance, steps = random.Random(1), set()
    context = Context("system", [], "opening", lambda: "what was found")
    for turn in range(200):
        ids = [f"{turn}.{n}" for n in range(chance.randint(1, 8))]
        words = {"type": "text", "text": "word " * chance.choice([1] * 12 + [2_000, 28_000])}
        context.add_round([words, *({"type": "tool_use", "id": key, "name": "read", "input": {}} for key in ids)])
        for key in ids:
            context.answer({"type": "tool_result", "tool_use_id": key, "content": "x" * context.result_cap})
        steps.update(taken := context.compact())
        messages = context.request()["messages"]
        blocks = [block for message in messages for block in message["content"]]
        assert [b["id"] for b in blocks if "id" in b] == [b["tool_use_id"] for b in blocks if "tool_use_id" in b]
        assert tokens(messages) < CONTEXT_TOKENS
        assert "what was found" in json.dumps(messages) or not set(taken) - {"trimmed old tool results"}
    assert len(steps) == 3


def test_only_what_relied_on_a_change_is_done_again(serve, fill, shop):
    wanted = (ERRORS, "testing-quality", "security-auth")
    serve()
    fill(*wanted)

    def redone(**options):
        api = serve()
        fill(*wanted, **options)
        return analysed(api) if api.requests else None

    assert redone() is None
    read = {name: set(diligent().files_for(name)[:3]) for name in wanted}
    edited = min(read[ERRORS] - read["security-auth"])
    shop.write({edited: (shop.root / edited).read_text() + "# An edit.\n"})
    assert redone() == {name for name in wanted if edited in read[name]}
    shop.write({"tests/test_order.py": "def test_order():\n    assert 1\n"})
    assert redone() == {"testing-quality"}
    assert redone(full=True) == set(wanted)
    shop.write({f"shop/more/part{n}.py": f"PART = {n}\n" for n in range(20)})
    assert redone() == set(wanted)


def test_an_analysis_is_not_paid_for_again_when_producing_failed(serve, fill):
    class Failing(Diligent):
        def produce(self, request):
            raise Refuse(400)

    serve(diligent(Failing))
    assert fill().efforts[ERRORS].outcome == "failed"
    api = serve()
    assert fill().efforts[ERRORS].accepted == 3 and len(api.requests) == 1


def test_a_recipe_that_is_not_submitted_again_is_withdrawn(serve, fill):
    class Sparing(Diligent):
        def submissions(self, request):
            return super().submissions(request)[:1]

    serve()
    before = fill().results.recipes()
    api = serve(diligent(Sparing))
    assert len(fill(full=True).results.recipes()) == 1
    assert all(recipe.title in api.requests[-1].opening for recipe in before)


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def said(*blocks):
    return {"role": "assistant", "content": list(blocks)}


WORD = {"type": "text", "text": "word"}


@pytest.mark.parametrize(
    ("messages", "status"),
    [
        ([user(WORD)], 200),
        ([user(WORD), said({"type": "tool_use", "id": "a", "name": "read", "input": {}}), user(WORD)], 400),
        ([user({"type": "tool_result", "tool_use_id": "a"})], 400),
        ([user(*[WORD | {"cache_control": {"type": "ephemeral"}}] * 5)], 400),
        ([user(WORD), said({"type": "thinking", "thinking": "", "signature": "other"}, WORD), user(WORD)], 400),
        ([user(WORD | {"text": "x" * 700_000})], 400),
        ([user(WORD)] * (MAX_BYTES // 55), 413),
    ],
    ids=["valid", "no result", "no call", "five marks", "edited history", "over the window", "oversized"],
)
def test_the_loopback_server_refuses_what_the_api_refuses(messages, status):
    with serving(lambda _: Say("Hello")) as api:
        url, body = api.environment["ANTHROPIC_BASE_URL"], {"model": "m", "max_tokens": 1, "messages": messages}
        text = json.dumps(body)
        assert (
            httpx2.post(
                f"{url}/v1/messages", content=text, headers={"authorization": f"Bearer {KEY}"}, timeout=60
            ).status_code
            == status
        )
