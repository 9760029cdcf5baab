"""Languages that have only a language file."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.embeddings import Embeddings

from benchmarks.consent_languages import scores
from cuecard import Assistant, DefinitionError
from cuecard.app.cli import main
from cuecard.core.errors import UnreadableError
from cuecard.language.display import display, money
from cuecard.language.evidence import Evidence
from cuecard.language.numbers import find_numbers, read_number
from cuecard.language.times import read_time
from cuecard.testing import ScriptedModel, plan
from cuecard.tools.checks import check_reply

NOW = datetime(2027, 1, 6, 10, tzinfo=UTC)
ITALIAN = {
    "acts": {"yes": "sì, va bene", "no": "no"},
    "words": {"yes": "sì"},
    "replies": {"utter_hello": "Ciao."},
}


class Down(Embeddings):
    def embed_documents(self, texts):
        raise OSError("no such model")

    embed_query = embed_documents


def talk(messages, *answers, locale=None, **keys):
    """The turns of a payment, and the amounts paid. The embedding model is down, since none is needed."""
    paid = []

    def pay(amount: float):
        paid.append(amount)

    steps = [{"collect": "amount"}, {"collect": "ok", "confirms": True}, {"action": "pay"}]
    assistant = Assistant(
        tools=[pay],
        embeddings=Down(),
        slots={"amount": "float", "ok": "bool"},
        flows={"payment": {"description": "Pay.", "steps": steps}},
        responses={"utter_ask_amount": "?", "utter_ask_ok": "{amount}?"},
        **keys,
    )
    with assistant.open(ScriptedModel(list(answers))) as desk:
        session = desk.session("s", locale=locale)
        return [session.send(text) for text in ["/StartFlow(payment)", *messages]][1:], paid


@pytest.mark.parametrize(
    ("language", "amount", "yes"),
    [
        ("es", "1.500", "Sí, por favor"),
        ("de", "1,5 Tausend", "ja"),
        ("pt", "1500", "sim"),
        ("ja", "1千500", "はい。"),
    ],
)
def test_a_bare_value_and_a_plain_yes_need_no_model(language, amount, yes):
    turns, paid = talk([amount, yes], language=language)
    assert (paid, [turn.model_calls for turn in turns]) == ([1500], [0, 0])


@pytest.mark.parametrize(
    ("reply", "writes"), [("dale, págalo", [50]), ("sí, pero 60", []), ("no lo pagues", [])]
)
def test_a_longer_yes_is_the_models_to_read_unless_it_is_vetoed(reply, writes):
    assert talk(["50", reply], plan("SetSlot(ok, true)"), language="es")[1] == writes


@pytest.mark.parametrize(
    ("language", "word"), [("es", "ja"), ("es", "y"), ("fr", "si"), ("ja", "好的"), ("de", "sí")]
)
def test_another_languages_yes_is_not_plain(language, word):
    assert talk(["50", word], plan("ChitChat()"), language=language)[1] == []


def test_no_plain_yes_is_false_and_few_true_ones_are_vetoed():
    first, later = scores(later=False), scores(later=True)
    assert first["false_plain"] == later["false_plain"] == first["vetoed_yes"] == []
    assert len(later["vetoed_yes"]) <= 5


def test_a_value_in_words_is_taken_from_the_model_and_shown():
    answer = {"command": "SetSlot", "slot": "amount", "value": 35, "words": "treinta y cinco"}
    turns, paid = talk(
        ["treinta y cinco", "sí"], {"reasoning": "-", "commands": [answer], "draft": None}, language="es"
    )
    assert (turns[0].text, paid) == ("35?", [35])


@pytest.mark.parametrize(
    ("language", "said"),
    [("es", "De acuerdo, no sigo con eso (su solicitud)."), ("ja", "「お手続き」を中止しました。")],
)
def test_an_english_id_is_not_shown(language, said):
    assert said in talk(["/CancelFlow()"], language=language)[0][0].text


def test_a_browsers_locale_does_not_make_a_spanish_assistant_read_english_numbers():
    assert talk(["1.500", "sí"], language="es", locale="en-US")[1] == [1500]


def test_an_assistant_follows_the_customers_language_and_not_a_name():
    messages = [
        "perdón, no sé qué tengo que poner",
        "Juan de la Cruz",
        "あの、よくわかりません",
        "sorry, what do you need from me",
    ]
    turns, _ = talk(
        messages, *[plan("SkipQuestion()")] * 4, additional_languages=["es", "ja"], limits={"failed_asks": 9}
    )
    assert [turn.text[:5] for turn in turns] == ["Lo si", "Lo si", "申し訳ござ", "Sorry"]


def test_an_authors_file_belongs_to_that_assistant():
    assert talk(["50", "va bene"], language="it", languages={"it": ITALIAN})[1] == [50]
    assert talk(["50", "va bene"], plan("ChitChat()"), language="it")[1] == []
    assert talk(["50", "yes"], language="it")[1] == [50]
    assert display(True, "it") == "yes"


def test_check_says_what_a_language_lacks(tmp_path, capfdbinary):
    (tmp_path / "assistant.yml").write_text("language: it")
    assert "cuecard language it > it.yml" in str(Assistant.load(tmp_path).warnings[0])
    with pytest.raises(SystemExit):
        main(["language", "it"])
    (tmp_path / "it.yml").write_bytes(capfdbinary.readouterr().out)
    assert "has yet to translate words.yes" in str(Assistant.load(tmp_path).warnings[0])


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ({"acts": {"yes": "(sì|certo"}}, "stray bracket"),
        ({"acts": {"yes": "(a|b|c|d)" * 20}}, "over 5,000 phrases"),
        ({"acts": {"yes": "sì, no", "no": "no"}}, "both `yes` and `no`"),
        ({"words": {"pair": "{0.x}: {}"}}, "needs {} twice"),
        ({"replies": {"utter_helo": "Ciao."}}, "utter_hello"),
        ({"replies": {"utter_source": "Fonte: {fonte}"}}, "not given fonte"),
    ],
)
def test_a_mistake_in_a_language_file_is_named(file, cause):
    with pytest.raises(DefinitionError) as raised:
        Assistant(language="it", languages={"it": file})
    assert cause in str(raised.value)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 10**11), st.sampled_from(["es", "es_MX", "fr", "de", "de_CH", "pt_BR", "ja", "hi"]))
def test_an_amount_reads_as_it_is_shown(cents, locale):
    amount = Decimal(cents).scaleb(-2)
    assert [n.value for n in find_numbers(f"({money(amount, 'EUR', locale)})", locale)] == [amount]


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [
        ("10'000", "de_CH", 10000),
        ("2 Millionen", "de", 2e6),
        ("12.50", "es", 12.5),
        ("1万5千円", "ja", 15000),
    ],
)
def test_numbers(text, locale, value):
    assert read_number(text, locale) == value


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [
        ("13.01.", "de", date(2027, 1, 13)),
        ("18.37 Uhr", "de", time(18, 37)),
        ("1er mars", "fr", date(2027, 3, 1)),
        ("mañana", "es", date(2027, 1, 7)),
        ("金曜日", "ja", date(2027, 1, 8)),
        ("午後7時", "ja", time(19)),
    ],
)
def test_dates_and_times(text, locale, value):
    assert read_time(text, type(value).__name__, NOW, locale, "future") == value


@pytest.mark.parametrize(
    ("text", "locale", "kind"),
    [
        ("3 días", "es", "date"),
        ("mar", "es", "date"),
        ("3日", "ja", "date"),
        ("8 Uhr", "de", "time"),
        ("demain 8h", "fr", "datetime"),
    ],
)
def test_a_time_in_doubt_is_not_read(text, locale, kind):
    with pytest.raises(UnreadableError):
        read_time(text, kind, NOW, locale, "future")


@pytest.mark.parametrize(
    ("locale", "draft", "doubted"),
    [
        (
            "es",
            "¡Claro! Su reserva es el día 15 a las 8 de la tarde. Dejó 1.250,50 €; ten el código R-1042.",
            [],
        ),
        ("de", "Ihre Reservierung ist am 15. Januar um 20 Uhr. Die Anzahlung beträgt 1.250,50 €.", []),
        ("fr", "C'est le 15 janvier à 20h00, avec un acompte de 1 250,50 €.", []),
        ("ja", "ご予約R-1042は1月15日の午後8時です。東京の本店へ一緒にお越しください。", []),
        (
            "es",
            "Es el 16 de enero, con Pedro Gómez, por 125,05 €.",
            ["16 de enero", "Pedro Gómez", "125,05 €"],
        ),
        ("ja", "5名様で、21時からです。", ["5", "21時"]),
    ],
)
def test_the_feedback_check_doubts_only_what_is_false(locale, draft, doubted):
    evidence = Evidence(NOW, locale)
    evidence.add(["R-1042", date(2027, 1, 15), time(20), Decimal("1250.50")])
    assert sorted(finding.text for finding in check_reply(draft, evidence, [])) == sorted(doubted)


def test_documents_are_searched_while_the_embedding_model_is_down(tmp_path):
    (tmp_path / "horario.md").write_text("# Horario\n\nAbrimos a las 9:00.", "utf-8")
    model = ScriptedModel([plan("SearchAndReply()", draft="Abrimos a las 9:00.")])
    with Assistant(language="es", documents=str(tmp_path), embeddings=Down()).open(model) as desk:
        assert desk.session().send("¿qué horario tienen?").text.startswith("Abrimos a las 9:00.")


def test_a_proposal_is_worded_from_the_files_names():
    closed = []

    def cancel_plan(reason: Literal["too dear"], coupon: str):
        closed.append(reason)

    names = {"cancel_plan": "プランの解約", "too dear": "高いため"}
    assistant = Assistant(
        language="ja", languages={"ja": {"names": names}}, policy="-", tools=[cancel_plan], embeddings=Down()
    )
    call = {"tool": "cancel_plan", "args": '{"reason": "too dear", "coupon": "春"}'}
    answers = [{"reasoning": "-", "calls": [call]}, {"reasoning": "-", "calls": [], "accepts": [1]}]
    with assistant.open(ScriptedModel(answers)) as desk:
        session = desk.session()
        assert (
            "プランの解約\n   - 理由：高いため\n   - 春\n"
            in session.send("高いので春のプランをやめたい").text
        )
        session.send("はい、キャンセルしてください")
    assert closed == ["too dear"]


@pytest.mark.parametrize(
    ("message", "language"),
    [
        ("Hola", "es"),
        ("你好", "zh"),
        ("邮箱fang@example.com，帮我交租金", "zh"),
        ("残高を教えて", "ja"),
        ("hi", "en"),
        ("Los Angeles", "en"),
        ("a la carte", "en"),
    ],
)
def test_a_first_message_shows_its_language(message, language):
    detector = Assistant(additional_languages=["es", "ja", "zh"]).resources.for_dialogue.speech.detector
    assert (detector.detect(message, "en", 1) or "en") == language


@pytest.mark.parametrize(
    ("message", "is_kept"),
    [
        ("mi contraseña es Zq7!pato", False),
        ("パスワードはZq7!patoです", False),
        ("mi contraseña es incorrecta", True),
    ],
)
def test_a_password_is_kept_from_the_model(message, is_kept):
    model = ScriptedModel([plan("ChitChat()", draft="Vale.")])
    with Assistant(language="es", embeddings=Down()).open(model) as desk:
        desk.session().send(message)
    assert (message in str(model.calls[0].messages)) == is_kept


def test_an_assistant_with_no_name_has_no_english_one():
    with Assistant(language="ja", embeddings=Down()).open() as desk:
        assert (
            desk.session().send("こんにちは").text == "こんにちは、アシスタントです。ご用件をお伺いします。"
        )
