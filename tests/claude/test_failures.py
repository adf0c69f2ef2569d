"""What a model, or the API, can do wrong. Each case goes through the real SDK."""

import pytest

from claude.conftest import ERRORS, FILES, diligent, service
from claude.messages_api import KEY, NEVER, Refuse, Say
from claude.scripted import SUMMARY, Diligent, is_analysis, subject_of


def but(*answers, when=lambda request: True):
    """The diligent model, after these answers to the first requests that fit."""
    model, waiting = diligent(), list(answers)

    def answer(request):
        if not (waiting and when(request)):
            return model(request)
        if isinstance(next_one := waiting.pop(0), Refuse):
            raise next_one
        return next_one

    return answer


def is_producing(request):
    return "submit_recipes" in request.tools


def notes(run, dimension=ERRORS):
    return " | ".join(run.efforts[dimension].notes)


@pytest.mark.parametrize("frozen", [NEVER, Say("Let me", then="stall")])
def test_a_frozen_request_is_cancelled_and_the_stage_tried_again_on_a_smaller_budget(serve, fill, frozen):
    api = serve(but(frozen))
    run = fill(stage_seconds=4)
    assert api.requests[0].was_cancelled
    assert "24 turns" in api.requests[0].opening and "12 turns" in api.requests[1].opening
    assert run.efforts[ERRORS].accepted == 3 and "timed out before any tool call" in notes(run)
    assert run.report().usage.unconfirmed_tokens > api.requests[1].usage.total()


def test_a_model_that_never_answers_gets_one_more_try_and_the_dimension_stays_due(serve, fill):
    api = serve(lambda _: NEVER)
    run = fill(stage_seconds=2)
    assert (len(api.requests), run.efforts[ERRORS].outcome) == (2, "failed")
    assert "did not answer within the time limit" in notes(run)
    serve()
    assert fill().efforts[ERRORS].accepted == 3


def test_findings_from_before_a_stall_are_made_into_recipes(serve, fill):
    class Stalling(Diligent):
        def analyse(self, name, turn, request):
            return NEVER if turn == 7 else super().analyse(name, turn, request)

    serve(Stalling(FILES, reads=5))
    run = fill(stage_seconds=6)
    assert run.efforts[ERRORS].accepted == 7 and "the time limit was reached" in notes(run)


def test_a_refused_key_is_sent_once_and_never_shown(serve, fill, monkeypatch):
    api = serve()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-key")
    run = fill("architecture", ERRORS)
    assert len(api.requests) == 1
    assert all("refused the key" in notes(run, name) for name in run.efforts)
    assert "another-key" not in repr(run.report())


def test_a_rate_limit_is_waited_out_for_as_long_as_the_api_says(serve, fill):
    api = serve(but(Refuse(429, "rate_limit_error", headers={"retry-after": "1"})))
    run = fill()
    assert api.requests[1].at - api.requests[0].at >= 1
    assert run.efforts[ERRORS].accepted == 3 and "rate_limit_error" in notes(run)
    assert run.report().usage.total == api.totals().total()


def test_a_wait_beyond_the_time_limit_is_not_begun(serve, fill):
    api = serve(but(Refuse(429, "rate_limit_error", headers={"retry-after": "86400"})))
    assert "a longer wait" in notes(fill()) and len(api.requests) == 1


@pytest.mark.parametrize(
    ("setback", "said"),
    [
        (Refuse(529, "overloaded_error"), "overloaded_error"),
        (Say("Let me", then="overloaded_error"), "overloaded_error"),
        (Say("Let me", then="close"), "broke off"),
    ],
)
def test_a_passing_fault_is_tried_again(serve, fill, setback, said):
    serve(but(setback, setback))
    run = fill()
    assert run.efforts[ERRORS].accepted == 3 and said in notes(run)


def test_a_lasting_outage_stops_the_run(serve, fill, monkeypatch):
    monkeypatch.setattr("stillroom.analysts.claude.client.MOST_FAILURES_IN_A_ROW", 1)
    api = serve(but(*[Refuse(529, "overloaded_error")] * 99))
    run = fill("architecture", ERRORS)
    assert len(api.requests) == 6 and "in a row failed" in notes(run)


def test_a_refusal_fails_only_its_dimension(serve, fill):
    serve(but(Say(stop="refusal"), when=lambda request: subject_of(request) == ERRORS))
    run = fill(ERRORS, "concurrency-async")
    assert run.efforts[ERRORS].outcome == "failed" and "declined" in notes(run)
    assert run.efforts["concurrency-async"].accepted == 3


@pytest.mark.parametrize(
    ("broken", "said"),
    [
        (Say(calls=[("submit_recipes", '{"recipes": [{"title": "Half of a')], stop="max_tokens"), "output limit"),
        (Say(calls=[("submit_recipes", '{"recipes": ]]')]), "no JSON"),
    ],
)
def test_a_broken_call_is_not_run_but_asked_for_again(serve, fill, broken, said):
    serve(but(broken, when=is_producing))
    run = fill()
    assert (run.efforts[ERRORS].accepted, run.efforts[ERRORS].rejected) == (3, 0) and said in notes(run)


def test_bad_input_and_paths_outside_the_index_get_an_error_and_no_text(serve, fill, shop):
    (outside := shop.root.parent / "outside.py").write_text("private_words = 1\n")
    shop.write({".env": "private_words=1\n"})
    paths = ("../outside.py", str(outside), ".env", ".git/config")
    calls = [*(("read_lines", {"file": path}) for path in paths), ("read_lines", {"line": []}), ("shell", {})]
    api = serve(but(Say(calls=calls)))
    assert fill().efforts[ERRORS].accepted == 3
    assert [result.get("is_error") for result in api.requests[1].results] == [True] * len(calls)
    assert not any("private_words" in request.raw for request in api.requests)


def test_a_secret_in_a_source_file_is_never_sent(serve, fill, shop):
    secret = "ghp_" + "a1B2c3" * 6
    shop.commit({path: f"def error_token():\n    return '{secret}'\n" + service(path[14:-3]) for path in FILES})
    api = serve(
        but(
            Say(
                calls=[
                    ("search_code", {"pattern": "return '"}),
                    ("graph", {"question": "definition", "symbol": f"{FILES[0]}:1"}),
                ]
            )
        )
    )
    fill()
    assert "[secret]" in api.requests[0].opening and all(
        "[secret]" in each["content"] for each in api.requests[1].results
    )
    assert not any(secret in request.raw or KEY in request.raw for request in api.requests)


def test_an_empty_summary_is_asked_for_again_and_then_built_from_the_findings(serve, fill):
    class Mute(Diligent):
        def analyse(self, name, turn, request):
            return Say() if (say := super().analyse(name, turn, request)).text == SUMMARY else say

    serve(Mute(FILES, reads=5))
    run = fill()
    assert run.efforts[ERRORS].phases["SUMMARIZE"] == 2  # After the empty one that it offered unasked.
    assert run.efforts[ERRORS].accepted == 7 and "built from its findings" in notes(run)


def test_a_model_that_loops_is_brought_to_an_end_early(serve, fill):
    api = serve(lambda _: Say(calls=[("read_lines", {"file": FILES[0]})]))
    run = fill()
    assert run.efforts[ERRORS].phases == {"SCAN": 1, "EXPLORE": 3, "VERIFY": 4, "SUMMARIZE": 3}
    assert run.efforts[ERRORS].outcome == "degraded" and "repeated a call" in notes(run)
    assert all(map(is_analysis, api.requests))


FALSE_PLACES = ({"file": "shop/invented.py"}, {"line": 999}, {"line": 2})


def test_findings_with_invented_citations_do_not_pass_the_gate(serve, fill):
    class Inventing(Diligent):
        def findings(self, name):
            true = zip(super().findings(name), FALSE_PLACES, strict=True)
            return [each | {"evidence": [each["evidence"][0] | place]} for each, place in true]

    api = serve(diligent(Inventing))
    run = fill()
    assert run.efforts[ERRORS].outcome == "degraded" and "did not hold" in notes(run)
    assert not any(map(is_producing, api.requests)) and not run.result(ERRORS, True).analysis().findings


def test_recipes_with_invented_citations_go_back_with_the_reason(serve, fill):
    class Inventing(Diligent):
        def produce(self, request):
            true = self.submissions(request)
            false = [
                each | {"evidence": [each["evidence"][0] | place]}
                for each, place in zip(true, FALSE_PLACES, strict=True)
            ]
            batches = {1: false, 3: true[:1]}
            return Say(calls=[("submit_recipes", {"recipes": batches[len(request.messages)]})])

    api = serve(diligent(Inventing))
    run = fill()
    verdicts = api.requests[-1].results[0]["content"]
    assert all(why in verdicts for why in ("not an indexed", "does not exist", "does not show it"))
    assert len(run.results.recipes()) == 1 and run.efforts[ERRORS].rejected == 2


def test_a_thin_analysis_is_tried_once_more_with_the_reasons(serve, fill):
    class Brief(Diligent):
        def analyse(self, name, turn, request):
            say = super().analyse(name, turn, request)
            return Say("Fine.") if say.text == SUMMARY and "second try" not in request.opening else say

    api = serve(diligent(Brief))
    effort = fill().efforts[ERRORS]
    assert len(effort.gate_scores) == 2 and effort.outcome == "passed"
    assert len(api.requests[5].messages) == 1 and "5 characters, below 500" in api.requests[5].opening


def test_nothing_to_report_costs_one_request(serve, fill):
    api = serve(lambda _: Say("NOTHING TO REPORT: it has no errors of its own."))
    assert [fill().efforts[ERRORS].outcome for _ in range(2)] == ["degraded", "kept"] and len(api.requests) == 1


def test_a_files_name_is_no_evidence_for_the_lines_in_it(serve, fill, shop):
    class Careless(Diligent):
        def submissions(self, request):
            cited = {
                "title": "Go through `Ledger`",
                "do": "Call it.",
                "evidence": [{"file": "shop/Ledger.py", "line": 1}],
            }
            return [super().submissions(request)[0] | cited]

    shop.commit({"shop/Ledger.py": "import os\n\n\nclass Ledger:\n    root = os.sep\n"})
    serve(diligent(Careless))
    effort = fill().efforts[ERRORS]
    assert (effort.accepted, effort.rejected) == (0, 1)
