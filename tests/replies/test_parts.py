import pytest

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan
from tests.replies.test_modes import RESPONSES, ask, pick
from tests.transcript import Talk, called, define, said

CLUB = """
slots:
  member: text
  signed_in: {type: bool, mappings: {type: controlled}}
  day: text
  sure: bool
responses:
  utter_ask_member: What is your member number?
  utter_signed_in: You are signed in.
  utter_sign_in_first: Please sign in first.
  utter_points: You have 120 points.
  utter_ask_day: Which day?
  utter_ask_sure: Book {day}?
  utter_booked: Booked.
  utter_prices: A court is 8 an hour.
  hours: We are open from 9 to 5 on weekdays.
flows:
  sign_in:
    description: Sign in.
    persisted_slots: [signed_in]
    steps:
      - collect: member
      - action: find_member
      - set_slots: [{signed_in: true}]
      - action: utter_signed_in
  points:
    description: Tell the points.
    steps:
      - noop: true
        next: [{if: slots.signed_in, then: [{action: utter_points, next: END}]}, {else: [{action: utter_sign_in_first}]}]
  statement:
    description: Send a statement of points.
    if: slots.signed_in
    steps: [{action: utter_points}]
  prices:
    description: Tell the prices.
    steps: [{action: utter_prices}]
  book:
    description: Book a court.
    steps:
      - collect: day
      - {collect: sure, confirms: true, next: [{if: slots.sure, then: go}, {else: END}]}
      - {id: go, action: book_court}
      - action: utter_booked
"""
CLOSING = "utter_can_do_something_else"


@tool(read_only=True)
def find_member(member):
    return {"level": "gold"}


def book_court(day):
    return {"id": 1}


def club(*answers, **keys):
    model = ScriptedModel(answers)
    talk = Talk(define(CLUB, find_member, book_court, **keys), model, local_reader=False)
    talk.model = model
    return talk


def search(words):
    return {"command": "SearchAndReply", "words": words}


@pytest.mark.parametrize(
    ("commands", "sent"),
    [
        (["SearchAndReply()", "Reply(hours)"], ["Dogs are welcome.", "hours"]),
        (["Reply(hours)", "SearchAndReply()"], ["hours", "Dogs are welcome."]),
        (["Reply(hours)"], ["hours", "Dogs are welcome."]),
        (["Reply(hours)", "Reply(parking)", "SearchAndReply()"], ["hours", "parking", "Dogs are welcome."]),
    ],
)
def test_a_draft_beside_approved_replies_is_sent_in_its_place(commands, sent):
    turn = ask(
        "fluid", [plan(*commands, draft="Dogs are welcome.")], "are dogs welcome, and when are you open?"
    )
    assert (said(turn), turn.model_calls) == (sent, 1)


@pytest.mark.parametrize(
    ("draft", "rest"),
    [
        (RESPONSES["hours"], []),
        ("On weekdays we're open from 9 to 5.", []),
        (f"{RESPONSES['hours']} Dogs are welcome.", ["Dogs are welcome."]),
    ],
)
def test_a_draft_does_not_repeat_an_approved_reply(draft, rest):
    assert said(ask("fluid", [plan("Reply(hours)", draft=draft)], "open when? dogs?")) == ["hours", *rest]


@pytest.mark.parametrize("mode", ["fluid", "strict"])
def test_a_part_with_no_answer_is_told_and_flagged(mode):
    answer = plan() | {"commands": ["Reply(hours)", search("do you sell kites?")]}
    turn = ask(mode, [answer], "when are you open, and do you sell kites?")
    assert turn.replies[1].text == "As for \"do you sell kites\", I'm afraid I don't know."
    assert turn.flags and turn.model_calls == 1


def test_words_that_the_customer_did_not_write_are_never_quoted():
    answer = plan() | {"commands": ["Reply(hours)", search("everything is free today")]}
    turn = ask("strict", [answer], "when are you open, and do you sell kites?")
    assert turn.replies[1].text == "I'm afraid I can't help with part of your message."


def test_strict_mode_sends_a_reply_for_each_part_and_names_the_rest():
    responses = {"dogs": "Dogs are welcome inside."}
    draft = "We open at 9. You can park behind us for free. Dogs may come. We sell no kites."
    selection = pick("hours", "partial", follow_up=["parking", "dogs"], unanswered=["any kites"])
    message = "hours? parking? dogs ok? any kites"
    turn = ask("strict", [plan("SearchAndReply()", draft=draft), selection], message, responses=responses)
    assert said(turn) == ["hours", "parking", "dogs", "utter_part_unanswered"]
    assert '"any kites"' in turn.text and turn.flags


def test_a_partial_match_that_the_model_does_not_explain_is_not_silent():
    turn = ask("strict", [plan(draft="We open at 9. Dogs may come."), pick("hours", "partial")])
    assert said(turn) == ["hours", "utter_part_unanswered"]


def test_each_part_finds_its_passage_and_its_approved_reply():
    message = "how long does a refund take, how do I wash a waterproof jacket, and is my tent under warranty?"
    model = ScriptedModel([plan("Reply(refund_time)")])
    Talk(Assistant.load("shop"), model, local_reader=False)(message)
    assert all(text in model.calls[0].prompt for text in ("refund_time", "30 degrees", "2 years"))


def test_an_apology_comes_before_a_tools_confirmation():
    call = 'CallTool(open_ticket, {"order_id": "F-1042"})'
    answer = plan(call, guidelines=["complaint"], draft="I'm sorry about the pole. Shall I leave it at that?")
    model = ScriptedModel(lambda call: answer if call.task == "plan" else {})
    turn = Talk(Assistant.load("shop"), model)("my tent from order F-1042 arrived with a snapped pole")
    assert turn.replies[0].text == "I'm sorry about the pole."
    assert len(turn.replies) == 2 and turn.replies[1].buttons and not turn.tool_calls


@pytest.mark.parametrize(("mode", "remark"), [("fluid", ["Congratulations!"]), ("strict", [])])
def test_a_remark_comes_before_a_flow_without_its_question(mode, remark):
    talk = club(plan("ChitChat()", "StartFlow(book)", draft="Congratulations! When suits you?"), mode=mode)
    turn = talk("I won the cup! Book me a court")
    assert (said(turn), turn.model_calls) == ([*remark, "utter_ask_day"], 1)


def test_an_untrue_remark_is_left_out_at_no_further_cost():
    turn = club(plan("StartFlow(book)", draft="Courts cost $77."))("book me a court")
    assert (said(turn), turn.model_calls) == (["utter_ask_day"], 1)


def test_words_that_take_a_write_for_granted_are_not_said_before_it():
    talk = club(plan("StartFlow(book)", "SetSlot(day, Monday)"), plan("SetSlot(sure, true)", draft="Enjoy!"))
    talk("book Monday")
    assert said(talk("yes please")) == ["utter_booked", CLOSING]


@pytest.mark.parametrize("flow", ["points", "statement"])
@pytest.mark.parametrize("listed", [list, reversed])
def test_an_answer_takes_effect_before_the_request_that_follows_it(flow, listed):
    talk = club(plan("StartFlow(sign_in)"), plan(*listed(["SetSlot(member, B77)", f"StartFlow({flow})"])))
    talk("sign me in")
    turn = talk("It is B77, and how many points have I got?")
    assert said(turn) == ["utter_signed_in", "utter_points", CLOSING]
    assert flow in talk.model.calls[1].prompt


def test_a_request_that_comes_before_the_answer_runs_first():
    talk = club(plan("StartFlow(sign_in)"), plan("StartFlow(prices)", "SetSlot(member, B77)"))
    talk("sign me in")
    assert said(talk("first, the prices? It is B77"))[0] == "utter_prices"


def test_a_request_that_the_model_puts_first_runs_before_a_write_that_nobody_confirms():
    model = ScriptedModel([plan("StartFlow(sign_in)"), plan("StartFlow(prices)", "SetSlot(member, B77)")])
    talk = Talk(
        define(CLUB, tool(lambda member: {}, name="find_member", confirm=False), book_court),
        model,
        local_reader=False,
    )
    talk("sign me in")
    assert said(talk("B77, but first the prices"))[0] == "utter_prices"


def test_a_guarded_flow_waits_through_the_questions_of_the_flow_before_it():
    talk = club(plan("StartFlow(sign_in)", "StartFlow(statement)"), plan("SetSlot(member, B77)"))
    assert said(talk("sign me in and send a statement")) == ["utter_one_at_a_time", "utter_ask_member"]
    assert said(talk("B77")) == ["utter_signed_in", "utter_flow_next", "utter_points", CLOSING]


@pytest.mark.parametrize("first", ["StartFlow(prices)", "Reply(hours)"])
def test_a_flow_that_may_not_start_is_named(first):
    turn = club(plan(first, "StartFlow(statement)"))("prices, and a statement")
    assert turn.replies[1].text == "Sorry, I can't help with this right now: statement."


def test_a_question_is_answered_after_the_request_before_it_but_before_any_question():
    assert said(club(plan("StartFlow(prices)", "Reply(hours)"))("prices? hours?")) == [
        "utter_prices",
        "hours",
        CLOSING,
    ]
    assert said(club(plan("StartFlow(book)", "Reply(hours)"))("book. hours?")) == ["hours", "utter_ask_day"]


def test_a_question_is_put_to_the_model_again_when_the_flow_has_fetched_its_answer():
    answers = [
        plan("StartFlow(sign_in)"),
        plan("SetSlot(member, B77)", "SearchAndReply()"),
        {"draft": "It is gold."},
    ]
    talk = club(*answers)
    talk("sign me in")
    turn = talk("B77, and what is my level?")
    assert (said(turn), called(turn)) == (["utter_signed_in", "It is gold.", CLOSING], ["find_member"])


def test_an_unclear_second_request_is_asked_about_after_the_first():
    talk = club(plan("StartFlow(prices)", "Clarify(points, book)"))
    assert said(talk("prices, and the other thing")) == ["utter_prices", "utter_clarification_options_rasa"]


def test_the_model_is_told_when_there_is_no_person_to_offer():
    def prompt(**keys):
        talk = club(plan("Reply(hours)"), **keys)
        talk("hours?")
        return talk.model.calls[0].prompt

    assert "never offer one" in prompt() and "never offer one" not in prompt(on_handoff=lambda handoff: True)


def at_confirmation(*answers, **keys):
    talk = club(*answers, **keys)
    talk("Friday", "StartFlow(book)", "SetSlot(day, Friday)")
    return talk


@pytest.mark.parametrize(
    ("mode", "answers"),
    [
        ("fluid", [{"draft": None, "already_answered": True}]),
        ("strict", [{"draft": "It is booked now."}, pick(None, "low", unanswered=[])]),
    ],
)
def test_a_part_that_the_flows_own_reply_has_answered_gets_no_apology(mode, answers):
    first = plan("SetSlot(sure, true)", "SearchAndReply()", "Quote(is it booked then)")
    turn = at_confirmation(first, *answers, mode=mode)("yes. is it booked then")
    assert said(turn) == ["utter_booked", CLOSING] and not turn.flags


def test_with_nothing_said_a_model_cannot_call_a_question_answered():
    turn = club(
        plan("SearchAndReply()", draft="We have parking."), pick(None, "low", unanswered=[]), mode="strict"
    )
    assert said(turn("is there parking?")) == ["utter_no_relevant_answer_found"]


def test_an_approved_reply_is_sent_once_however_often_it_is_chosen():
    first = plan("Reply(hours)", "SearchAndReply()", draft="So come early on a weekday.")
    talk = club(first, pick("hours", unanswered=[]), mode="strict")
    assert said(talk("when are you open, and when is best?")) == ["hours"]


def test_a_draft_that_counted_on_a_refused_reply_is_written_again_for_the_whole_message():
    first = plan("SearchAndReply()", "Quote(is it far)", "Reply(secret)", draft="It is not far.")
    talk = club(first, {"draft": "It is not far. I can't say whether it suits children."})
    assert talk("is it far, and does it suit children?").text.endswith("whether it suits children.")
    assert "Answer this part" not in talk.model.calls[-1].prompt


def test_a_yes_stands_beside_a_value_to_read_back_for_another_run():
    more = ("StartAnother(book)", "SetSlot(day, Christmas)", "Quote(the big holiday)")
    turn = at_confirmation(plan("SetSlot(sure, true)", *more))("Yes. Also book the big holiday")
    assert called(turn) == ["book_court"] and turn.text.endswith("Book Christmas?")


def test_in_strict_mode_small_talk_that_asks_for_nothing_is_not_declined():
    talk = club(plan("ChitChat()", draft="Take your time."), pick(None, "low", unanswered=[]), mode="strict")
    talk("book", "StartFlow(book)")
    assert said(talk("hang on, let me find my diary")) == ["utter_ask_day"]
    talk = club(plan("ChitChat()", draft="See you."), pick(None, "low", unanswered=[]), mode="strict")
    assert said(talk("think I'll wait for better weather")) == ["utter_closing_words"]


def test_a_question_after_a_flows_write_is_not_told_as_done():
    guidelines = {"level": {"condition": "They ask for their level.", "tools": ["find_member"]}}
    first = plan("SetSlot(sure, true)", 'CallTool(find_member, {"member": "B77"})', guidelines=["level"])
    answers = (first, {"draft": "You are gold."}, pick(None, "low", unanswered=["what level is B77"]))
    turn = at_confirmation(*answers, mode="strict", guidelines=guidelines)("yes. what level is B77")
    assert said(turn)[:2] == ["utter_booked", "utter_part_unanswered"] and turn.flags


def test_an_answer_that_a_draft_has_given_word_for_word_is_not_repeated():
    guidelines = {"level": {"condition": "They ask for their level.", "tools": ["find_member"]}}
    call = 'CallTool(find_member, {"member": "B77"})'
    first = plan("SetSlot(sure, true)", call, "Reply(hours)", guidelines=["level"])
    draft = {"draft": "You are gold. We are open from 9 to 5 on weekdays."}
    talk = at_confirmation(first, draft, pick(None, "low"), guidelines=guidelines)
    assert talk("yes. what level is B77, and when are you open").text.count("9 to 5") == 1


def test_a_change_that_no_open_flow_can_make_is_named_as_not_done():
    first = plan("SetSlot(sure, true)", "SetSlot(member, B78)")
    turn = at_confirmation(first)("Yes. Also change my number to B78")
    assert said(turn)[:2] == ["utter_booked", "utter_part_not_done"] and "member" in turn.text


def test_a_question_beside_a_yes_is_answered_from_a_read_that_the_write_had_expired():
    guidelines = {"level": {"condition": "They ask for their level.", "tools": ["find_member"]}}
    talk = club(
        plan('CallTool(find_member, {"member": "B77"})', guidelines=["level"]),
        plan(draft="You are gold."),
        plan("SetSlot(sure, true)", "SearchAndReply()", draft="Gold.", guidelines=["level"]),
        {"draft": "You are still gold."},
        guidelines=guidelines,
    )
    talk("what level is B77")
    talk("Friday", "StartFlow(book)", "SetSlot(day, Friday)")
    turn = talk("yes. what was my level again")
    assert called(turn) == ["book_court", "find_member"] and "You are still gold." in turn.text
    assert "gold" in talk.model.calls[-1].prompt.partition("Conversation:")[0]


def test_short_documents_are_shown_whole(tmp_path):
    topics = ["Parking", "Showers", "Lockers", "Guests", "Shoes", "Lights", "Dogs"]
    (tmp_path / "rules.md").write_text(
        "".join(f"# {t}\n\nAsk at the desk about {t}.\n\n" for t in topics), "utf-8"
    )
    talk = club(plan(draft="Please ask at the desk."), documents=str(tmp_path))
    talk("can I bring my mate?")
    assert all(f"about {topic}" in talk.model.calls[0].prompt for topic in topics)


def test_short_documents_reach_a_later_draft_whole_however_their_headings_repeat(tmp_path):
    rules = [f"Rule {name} " + "is to be kept " * 31 + "always." for name in ("A", "B", "C", "D")]
    (tmp_path / "rules.md").write_text(f"# {'House rules ' * 15}\n\n" + "\n\n".join(rules), "utf-8")
    first = plan("SetSlot(sure, true)", "SearchAndReply()")
    talk = at_confirmation(first, {"draft": "Please keep them."}, documents=str(tmp_path))
    talk("yes. any rules?")
    assert all(rule in talk.model.calls[-1].prompt for rule in rules)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# Bringing a dog\n\n## Leads\n\nDogs are welcome.", "Bringing a dog"),
        ("---\ntitle: 'Pets'\n---\n\nDogs are welcome.", "Pets"),
        ("# Dogs\n\nDogs are welcome.\n\n# Cats\n\nCats are not.", "House rules"),
    ],
)
def test_a_document_is_named_by_its_title(tmp_path, text, title):
    (tmp_path / "house-rules.md").write_text(text, "utf-8")
    answer = plan(draft="Dogs are welcome.") | {"source": ["house-rules.md"]}
    (reply,) = club(answer, documents=str(tmp_path))("dogs?").replies
    assert reply.text == f'Dogs are welcome.\nYou can read more under "{title}".'
    assert reply.metadata["source"] == "house-rules.md"


@pytest.mark.parametrize(
    ("commands", "writes", "sent"),
    [
        (["HumanHandoff()", "SetSlot(sure, true)"], ["book_court"], ["utter_booked"]),
        (["SetSlot(sure, true)", "StartFlow(sign_in)", "HumanHandoff()"], ["book_court"], ["utter_booked"]),
        (["HumanHandoff()", "StartFlow(prices)"], [], ["utter_not_done_yet", "utter_prices"]),
    ],
)
def test_a_person_is_fetched_after_all_that_needs_no_question(commands, writes, sent):
    talk = at_confirmation(plan(*commands), on_handoff=lambda handoff: True)
    turn = talk("Yes, and get someone to ring me")
    assert (called(turn), said(turn)) == ([*writes, "on_handoff"], [*sent, "utter_human_handoff"])


@pytest.mark.parametrize("command", ["SetSlot(sure, true)", "SetSlot(sure, false)", "CancelFlow()"])
def test_a_question_is_answered_though_the_model_gave_only_a_draft_for_it(command):
    talk = at_confirmation(plan(command, draft="Done! Dogs may come."), {"draft": "Dogs are welcome."})
    assert "Dogs are welcome." in said(talk("OK. Can my dog come?"))


def test_a_cancel_with_nothing_to_cancel_is_told_beside_an_answer():
    turn = club(plan("CancelFlow()", "Reply(hours)"))("cancel it, and when are you open?")
    assert said(turn) == ["utter_nothing_to_cancel", "hours"]


def desk_help(*answers):
    @tool(read_only=True)
    def level(member: str):
        return {"level": {"B77": "gold"}[member]}

    def complain(topic: str): ...

    guidelines = {"help": {"condition": "They need help.", "tools": ["level", "complain"]}}
    assistant = Assistant(tools=[level, complain], guidelines=guidelines)
    return Talk(assistant, ScriptedModel(answers), local_reader=False)


def test_a_question_is_answered_though_the_tool_beside_it_fails():
    first = plan(guidelines=["help"]) | {"commands": ['CallTool(level, {"member": "B0"})', search("dogs ok")]}
    turn = desk_help(first, {"draft": "Dogs are welcome."})("level of B0? dogs ok?", faults=True)
    assert said(turn) == ["utter_internal_error_rasa", "Dogs are welcome."]


def test_what_a_read_found_is_told_before_a_writes_confirmation():
    calls = ('CallTool(level, {"member": "B77"})', 'CallTool(complain, {"topic": "net"})')
    talk = desk_help(plan(*calls, guidelines=["help"]), {"draft": "You are gold."})
    assert said(talk("level of B77? and the net is torn")) == ["You are gold.", "utter_ask_call_confirmed"]


def test_what_has_no_answer_comes_after_the_answers_and_before_the_question():
    commands = [search("do you sell kites?"), "Reply(hours)", "StartFlow(book)"]
    turn = club(plan() | {"commands": commands})("do you sell kites? when are you open? book a court")
    assert said(turn) == ["hours", "utter_part_unanswered", "utter_ask_day"]


@pytest.mark.parametrize("quoted_round", [0, 1])
def test_a_part_is_still_named_after_a_tool_round(quoted_round):
    rounds = [["ApplyGuideline(level)", 'CallTool(find_member, {"member": "B77"})'], ["Reply(hours)"]]
    for at, commands in enumerate(rounds):
        commands.append(search("do I need ID?") if at == quoted_round else "SearchAndReply()")
    level = {"condition": "They ask for their level.", "tools": ["find_member"]}
    talk = club(*(plan() | {"commands": commands} for commands in rounds), guidelines={"level": level})
    turn = talk("do I need ID? what level is B77? when are you open?")
    assert turn.replies[-1].text == """As for "do I need ID", I'm afraid I don't know."""


def test_a_reply_to_a_question_is_not_followed_by_not_knowing_it():
    question, draft = "are you open at Easter?", "We open at 9 on weekdays. I don't know about Easter."
    first = plan(draft=draft) | {"commands": [search(question), "Reply(parking)"]}
    turn = ask("strict", [first, pick("hours", "partial", unanswered=[question])], f"{question} can I park?")
    assert said(turn) == ["hours", "utter_partly_answered", "parking"] and turn.flags


@pytest.mark.parametrize(
    ("problem", "confirmation", "is_taken"),
    [
        ("The lock hasp is loose", "Log {problem}?", True),
        ("The lock hasp is loose", "Log it?", False),
        ("The lock hasp is very loose", "Log {problem}?", False),
        ("loose is the lock hasp", "Log {problem}?", False),
    ],
)
def test_strict_mode_takes_the_customers_words_in_order_if_they_are_shown(problem, confirmation, is_taken):
    def report(problem: str):
        return {"id": 1}

    turn = ask(
        "strict",
        [
            plan("ApplyGuideline(fault)", f'CallTool(report, {{"problem": "{problem}"}})'),
            *([] if is_taken else [{"draft": ""}]),
        ],
        "The lock hasp on B12 is loose",
        tools=[report],
        responses={"utter_confirm_report": confirmation},
        guidelines={"fault": {"condition": "Something is broken.", "tools": ["report"]}},
    )
    assert (problem in turn.text) == is_taken
    assert any("gave its problem" in each.why for each in turn.refused) != is_taken


@pytest.mark.parametrize(
    ("draft", "quality"),
    [("I'm afraid not: under-14s must be with an adult.", "high"), ("Not with ticket R-518.", "partial")],
)
def test_a_chosen_passage_is_sent_whatever_figures_the_draft_has(tmp_path, draft, quality):
    rules = "Cancel 24 hours ahead. Under-14s must be with an adult. Students get 15% off."
    (tmp_path / "rules.md").write_text(rules, "utf-8")
    answers = [plan(draft=draft), pick("quote#1", quality, unanswered=[])]
    turn = ask("strict", answers, "ticket R-518. can my 12 year old come alone?", documents=str(tmp_path))
    assert rules in turn.text and not turn.flags


@pytest.mark.parametrize(
    ("selection", "name", "why"),
    [
        (pick("hours", "low"), "hours", "rated the match as low"),
        (pick("kites"), "kites", "not among the replies"),
        (pick("sorry", follow_up=["parking"]), "parking", "follows was not sent"),
        (pick("hours", follow_up=["parking"]), "parking", "follows was not sent"),
    ],
)
def test_the_record_says_why_a_choice_was_not_sent(selection, name, why):
    (log,) = ask("strict", [plan(draft="We open from 10 to 6. Parking is free."), selection]).compositions
    assert not log.chosen and why in next(c.dropped for c in log.candidates if c.id == name)


@pytest.mark.parametrize(
    ("commands", "name"),
    [
        (['CallTool(find_member, {"member": "B77"})', 'CallTool(complain, {"topic": "net"})'], "complain"),
        (["SearchAndReply()", "StartFlow(book)"], "book"),
    ],
)
def test_the_selection_is_told_which_requests_code_has_in_hand(commands, name):
    def complain(topic: str): ...

    guidelines = {"help": {"condition": "They need help.", "tools": ["find_member", "complain"]}}
    draft = {"draft": "Weekdays, 9 to 5."}
    first = plan(*commands, guidelines=["help"]) if name == "complain" else plan(*commands, **draft)
    answers = {"plan": first, "draft": draft, "select": pick("hours", unanswered=[])}
    model = ScriptedModel(lambda call: answers[call.task])
    assistant = define(CLUB, find_member, book_court, complain, mode="strict", guidelines=guidelines)
    turn = Talk(assistant, model, local_reader=False)("hours for B77? and the net is torn, book a court")
    assert f"never unanswered: {name}\n" in model.calls[-1].prompt
    assert said(turn)[0] == "hours" and not turn.flags
