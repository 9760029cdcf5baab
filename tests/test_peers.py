"""The side-by-side benchmark, with an instant model and without Parlant."""

import pytest

from benchmarks.peers import parlant_process
from benchmarks.peers.__main__ import ratios
from benchmarks.peers.in_process import bank_brief, run_create_agent, run_cuecard
from benchmarks.peers.script import Cost, WrongWriteError, score


@pytest.fixture(scope="module")
def brief():
    return bank_brief(delay=0)


def test_cuecard_makes_the_right_writes_in_one_call_a_turn_and_fewer_with_the_local_reader(brief):
    alone, helped = (run_cuecard(brief, local_reader=on) for on in (False, True))
    assert (alone["turns"], alone["calls_per_turn"], alone["other_replies"]) == (30, 1, {})
    assert alone["right_writes"] == helped["right_writes"] == 4
    assert helped["calls_per_turn"] < 1
    assert 0 < alone["of_which_schemas"] < alone["prompt_chars_per_turn"]


def test_the_plain_agent_makes_a_second_call_only_after_a_tool(brief):
    figures = run_create_agent(brief)
    assert (figures["calls_per_turn"], figures["right_writes"]) == (round(38 / 30, 3), 4)
    assert 0 < figures["of_which_schemas"] < figures["prompt_chars_per_turn"]


@pytest.mark.parametrize("amounts", [[], [8], [80, 80]])
def test_a_missing_wrong_or_double_transfer_voids_the_run(brief, amounts):
    yes = next(exchange for exchange in brief.conversations()["terse"] if exchange.tool == "transfer")
    with pytest.raises(WrongWriteError):
        score([("terse", yes, Cost(writes=[("transfer", yes.args | {"amount": n}) for n in amounts]))])


def test_a_parlant_that_cannot_be_installed_is_reported_and_has_no_ratio(brief, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CUECARD_CACHE", str(tmp_path / "file"))
    figures = parlant_process.run_parlant(brief, tuned=False)
    assert "could not be installed" in figures["unavailable"]
    assert ratios({"cuecard": {}}, {"parlant": figures}) == {}
