from dataclasses import replace
from datetime import UTC, datetime, time

import pytest

from cuecard import Assistant
from cuecard.core.commands import HumanHandoff, SetSlot
from cuecard.language.embeddings import embedder_for
from cuecard.language.reader import Reader
from cuecard.language.situation import Option, Situation
from cuecard.testing import ScriptedModel, plan


def form(language="en", **slots):
    flows = {"f": {"description": "Register a request.", "steps": [{"collect": name} for name in slots]}}
    responses = {f"utter_ask_{name}": "?" for name in slots}
    assistant = Assistant(language=language, slots=slots, flows=flows, responses=responses)
    reader = Reader(assistant.definition, embedder_for(language))

    def read(message, asked, offered=(), **held):
        now, values = datetime(2027, 1, 6, 10, tzinfo=UTC), dict.fromkeys(slots) | held
        return reader.read(message, Situation(now, language, "f", asked, slots=values, offered=offered))

    return read


@pytest.mark.parametrize(
    ("language", "messages"),
    [
        (
            "en",
            "Friday doesn't work for me|except Friday|Friday is out|I have something on Friday|I'm off Friday",
        ),
        ("en", "after Friday|Friday or Monday|Friday, no|I work on Friday|not Friday|is Friday free?"),
        ("zh", "周五不行|不是周五|除了周五|周五我有事|周五，不行|周五之后"),
    ],
)
def test_a_value_outside_a_neutral_frame_is_not_taken(language, messages):
    read = form(language, day="date")
    for message in messages.split("|"):
        reading = read(message, "day")
        taken = [command for command in reading.commands if command not in reading.guesses]
        assert not reading.sure and "SetSlot" not in str(taken), message


@pytest.mark.parametrize("message", ["Friday", "on Friday please", "let's do Friday", "Friday is fine"])
def test_a_value_in_a_neutral_frame_is_sure(message):
    reading = form(day="date")(message, "day")
    assert (reading.sure, str(*reading.commands)) == (True, "SetSlot(day, 2027-01-08)")


TEXTS = """He Wei|Mary Ann No|J. R. Hartley|Jazz Night|+44 20 7946 0958|(202) 555-0143|Summer2024!|7391|12 Baker Street
To Kill A Mockingbird|No Country for Old Men|Johnson and Johnson|$ecret1|Will|jazz|the blue one, with stripes|It Follows"""


@pytest.mark.parametrize("text", TEXTS.replace("\n", "|").split("|"))
def test_a_bare_text_is_kept_as_typed_and_left_to_the_model(text):
    read = form(first="text", second="text", count="int", style={"type": "categorical", "values": ["jazz"]})
    reading = read(text, "second", first="4111")
    assert (reading.commands, reading.sure) == ([SetSlot("second", text)], False)


def test_a_frame_is_no_part_of_a_text():
    assert form(email="text")("my email is a@b.co", "email").commands == [SetSlot("email", "a@b.co")]
    assert form("zh", name="text")("我叫张三", "name").commands == [SetSlot("name", "张三")]


def test_a_correction_is_no_answer_to_the_next_question():
    reading = form(payee="text", amount="text")("sorry, I meant Omar", "amount", payee="Mia")
    assert (reading.commands, reading.sure) == ([SetSlot("payee", "Omar")], False)


def test_a_secret_with_a_digit_needs_no_model():
    reading = form(password={"sensitive": True})("P@ssw0rd?", "password")
    assert (reading.commands, reading.sure) == ([SetSlot("password", "P@ssw0rd?")], True)


def test_number_words_that_cldr_lacks_are_not_read():
    assert form("es", amount="float")("1 millón y medio", "amount").commands == []


@pytest.mark.parametrize("message", ["send 50 pesos to Mia", "pay invoice 1042 to Mia", "Mia owes me 50"])
def test_a_number_beside_an_unknown_word_is_no_amount(bank, message):
    assert "amount" not in bank(message)


@pytest.mark.parametrize(
    "message", ["are there fees for international wires", "what is the interest rate on my credit card"]
)
def test_an_answer_is_not_sent_for_something_that_its_examples_lack(bank, message):
    assert "Reply(" not in bank(message).replace("SearchAndReply(", "")


@pytest.mark.parametrize(
    "message", ["my card is blocked", "I need a card", "can I see my transfer", "my card"]
)
def test_a_flows_words_are_not_yet_a_request(bank, message):
    assert not bank.read(message).sure


def test_an_option_beside_another_clause_is_for_the_model(trips):
    offered = [Option(name, (SetSlot("flight", name),)) for name in ("Aurora", "Zephyr")]
    asking = replace(trips.at("pick_flight", "flight"), offered=offered)
    assert trips.read("Zephyr please", asking).sure
    assert not trips.read("Zephyr. Choose the results of a search.", asking).sure


def test_an_hour_picks_the_offered_time_that_it_fits():
    offered = [Option(f"{hour}:00", (SetSlot("hour", time(hour)),)) for hour in (10, 15)]
    assert form("zh", hour="time")("三点吧", "hour", offered).commands == [SetSlot("hour", time(15))]


def test_wanting_a_person_is_a_handoff(bank):
    assert bank.read("I want a person").commands == [HumanHandoff()]


def test_asking_for_the_choices_lists_them():
    with Assistant.load("bank").open() as desk:
        session = desk.session()
        session.send("block my card")
        assert "debit or credit" in session.send("which cards are there?").text


def test_an_edit_that_may_be_an_instruction_goes_to_the_model():
    def model(call):
        return plan("RegenerateCard(不超过15个字)") if call.task == "plan" else "海南亲子游"

    with Assistant.load("listing").open(ScriptedModel(model)) as desk:
        session = desk.session()
        session.send("帮我发个海南亲子 6 天自由行")
        turn = session.send("标题改成不超过15个字")
    assert (turn.reader, turn.cards[-1].content) == ("model", "海南亲子游")


@pytest.mark.parametrize(
    ("message", "commands"),
    [
        ("Please transfer 1130 dollars.", "SetSlot(amount, 1130)"),
        ("to Diego at his office", "SetSlot(recipient, Diego)"),
    ],
)
def test_a_sentence_about_the_flow_is_no_bare_answer(bank, message, commands):
    assert bank(message, bank.at("transfer_money", "recipient")) == commands


@pytest.mark.parametrize("whose", ["their", "my friend's"])
def test_a_choice_that_is_someone_elses_is_not_taken(bank, whose):
    assert "account" not in bank(f"transfer 50 dollars into {whose} savings account")


def test_a_flow_named_twice_starts_once(bank):
    assert bank("Check my savings account. I really must see the balance.").count("StartFlow") == 1


@pytest.mark.parametrize(
    ("message", "asked"),
    [
        ("make it 9", "size"),
        ("oops 07400123457", "phone"),
        ("me and 2", "people"),
        ("Friday afternoon", "day"),
        ("3pm Tokyo time", "hour"),
        ("register one for Friday", "day"),
    ],
)
def test_a_value_that_may_mean_something_else_is_for_the_model(message, asked):
    size = {"type": "categorical", "values": ["small"]}
    read = form(people="int", day="date", hour="time", size=size, phone="text")
    assert not read(message, asked, people=8, hour=time(10)).sure


def test_a_day_with_its_hour_and_a_headcount_fill_three_slots():
    read = form(day="date", hour="time", seats="int", nights="int")
    reading = read("7 pm on Friday for 3 people", "hour")
    assert reading.sure
    assert [str(command.value) for command in reading.commands] == ["2027-01-08", "19:00:00", "3"]


@pytest.mark.parametrize("message", ["cancel them all", "cancel all", "cancel it"])
def test_the_verb_of_the_open_flow_may_not_stop_it(trips, message):
    reading = trips.read(message, trips.at("cancel_booking", "booking"))
    assert not (reading.sure and "CancelFlow" in str(reading.commands))


@pytest.mark.parametrize(
    ("message", "sure"),
    [
        ("what time does the branch open tomorrow?", True),
        ("is the branch open on christmas day", False),
        ("that sounds like a lot of fun", True),
        ("sounds very good buy it for me", False),
        ("that looks wrong", False),
        ("which account", False),
    ],
)
def test_a_word_is_idle_only_if_the_message_means_the_same_without_it(bank, message, sure):
    assert bank.read(message).sure == sure


def test_a_name_from_the_authors_examples_is_one_in_lower_case_too(bank):
    assert bank.read("pay mia fifty bucks", bank.at()).sure
    assert not bank.read("pay asap fifty bucks", bank.at()).sure


SHOWN = "Priya teaches piano, and has Friday at 4 pm free."
OFFER = "A lesson is £30. Would you like to book one?"
BOOKED = "Your lesson is booked. Is there anything else?"


@pytest.mark.parametrize(
    ("said", "messages"),
    [
        (SHOWN, "ok i'll take that one|ok I'll have it|yes please|ok go ahead|that one works|I'd love that"),
        (SHOWN, "that works for me|thanks, she will do|no not her|book that lesson"),
        (SHOWN, "ok I'll take it, thanks, that's all|yes please, that's all|perfect, please|that's all?"),
        (OFFER, "yes|ok|sounds good|great, thanks|yes, where can I park"),
        (BOOKED, "yes|cancel it|no, cancel it|actually no|cancel that lesson"),
    ],
)
def test_a_reply_that_may_take_up_what_was_just_said_is_for_the_model(school, said, messages):
    assert [m for m in messages.split("|") if school.read(m, school.at(said=said)).sure] == []


@pytest.mark.parametrize(
    ("said", "message"),
    [(SHOWN, "ok thanks"), (SHOWN, "great"), (OFFER, "no thanks"), (BOOKED, "no, thanks for your help")],
)
def test_a_reply_that_only_closes_needs_no_model(school, said, message):
    reading = school.read(message, school.at(said=said))
    assert (reading.sure, str(*reading.commands)) == (True, "ChitChat()")


@pytest.mark.parametrize(
    "message",
    [
        "cancel both my lessons with priya",
        "cancel my last lesson",
        "cancel my next lesson",
        "is the second lesson free",
    ],
)
def test_a_word_for_which_or_how_many_is_never_dropped(school, message):
    assert school.read("cancel my lesson with priya").sure
    assert not school.read(message).sure


@pytest.mark.parametrize(
    ("message", "sure"),
    [("yes", True), ("ok", True), ("that's ok, thanks", False), ("no worries", False), ("I see", False)],
)
def test_a_vague_agreement_may_be_a_polite_no(school, message, sure):
    assert school.read(message, school.at("book_lesson", "reminder")).sure == sure


@pytest.mark.parametrize("message", ["another 2", "2 too", "$30"])
def test_a_number_that_adds_or_is_money_may_be_no_count(message):
    assert not form(count="int")(message, "count").sure


@pytest.mark.parametrize("message", ["block my cards", "show me all my balances"])
def test_a_request_about_several_things_is_for_the_model(bank, message):
    assert not bank.read(message).sure


def test_a_no_that_hesitates_may_not_decline(bank, confirming):
    assert bank.read("no", confirming).sure
    assert not bank.read("no wait", confirming).sure


def shop(language, description, examples, **slots):
    steps = [{"collect": name} for name in slots]
    flows = {"f": {"description": description, "examples": examples, "steps": steps}}
    responses = {f"utter_ask_{name}": "?" for name in slots}
    assistant = Assistant(language=language, slots=slots, flows=flows, responses=responses)
    reader = Reader(assistant.definition, embedder_for(language))
    return lambda message: reader.read(message, Situation(datetime(2027, 1, 6, tzinfo=UTC), language))


def test_a_numeral_is_not_idle_because_an_example_has_it():
    read = shop(
        "zh", "订购桶装水。", ["我要订水", "送两桶水", "送两提水"], count={"type": "int", "label": "桶数"}
    )
    assert SetSlot("count", 2) in read("送两桶水").commands
    assert not read("送两提水").sure
    assert read("我要订水").sure


def test_a_word_of_an_example_may_be_the_value_of_a_text_slot():
    valued = ["are peonies in stock", "is rose in stock", "I need moss", "do you have tulips"]
    plain = ["I want to check the stock", "browse the flowers"]
    flower = {"type": "text", "description": "A flower, such as tulips."}
    read = shop("en", "Check whether a flower is in stock.", [*valued, *plain], flower=flower)
    assert {read(message).why for message in valued} == {"a word may be a value"}
    assert all(read(message).sure for message in plain)


def test_so_may_one_of_the_kinds_that_a_description_lists_or_a_word_of_the_slots_own():
    valued, item = ["I need some medals", "order a plaque", "order my trophy"], {"type": "text"}
    item["description"] = "The award, such as a trophy."
    read = shop("en", "Order awards: cups, medals or plaques.", [*valued, "order awards"], item=item)
    assert {read(message).why for message in valued} == {"a word may be a value"}
    assert read("I want to order awards").sure


def test_an_id_in_a_request_is_one_value_however_it_is_written():
    read = shop("en", "Track an order.", ["track order F-1001"], order_id="text")
    for code in ("F-1001", "a-1001", "ORD-2024-17", "AB_12", "F1001", "1001"):
        assert read(f"track order {code} please").commands[1:] == [SetSlot("order_id", code)]
    assert not read("track order F-1001 and F-1002").sure
    assert "SetSlot" not in str(read("track order 2").commands)
