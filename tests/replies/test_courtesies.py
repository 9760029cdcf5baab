import pytest

from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, define, said

SHELF = """
slots: {title: text}
responses:
  utter_held: "{title} is reserved. We will email you when it is ready."
  utter_ask_title: Which book?
flows:
  reserve: {description: Reserve a book., steps: [{collect: title}, {action: utter_held}]}
"""


@pytest.mark.parametrize(("mode", "reply"), [("strict", "utter_goodbye"), ("fluid", "Cheerio!")])
def test_a_courtesy_that_only_the_model_knows_is_returned(mode, reply):
    answer = plan(draft="Cheerio!") | {"commands": [{"command": "ChitChat", "courtesy": "goodbye"}]}
    with ScriptedModel([answer]) as model:
        turn = Talk(define(SHELF, mode=mode), model)("brill, toodle-pip")
    assert (said(turn), turn.commands) == ([reply], ["ChitChat()"])
    assert turn.proposed == ["ChitChat()", "Courtesy(goodbye)"]


def test_a_draft_may_repeat_the_promise_of_the_last_reply():
    promise = "We will email you when it is ready."
    with ScriptedModel([plan("SearchAndReply()", draft=promise)]) as model:
        talk = Talk(define(SHELF), model)
        talk("Emma, please", "StartFlow(reserve)", "SetSlot(title, Emma)")
        assert talk("how will I know when it's in?").text == promise
