import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

from cuecard.language.secrets import SecretFinder

FINDER = SecretFinder()


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("my card 4111 1111 1111 1111 was declined", "my card *** was declined"),
        ("4111-1111-1111-1111 12/29 cvv 737", "*** 12/29 cvv ***"),
        ("cards 4111111111111111 5555555555554444.", "cards *** ***."),
        ("visa4111111111111111,5555555555554444", "visa***,***"),
        ("on 12 4111 1111 1111 1111", "on 12 ***"),
        ("amex 3782 822463 10005", "amex ***"),
        ("4111\u00a01111\u00a01111\u00a01111", "***"),
        ("card number: 1234 5678 9012 3456", "card number: ***"),
        ("我的卡６２００ ００００ ００００ ０００５丢了", "我的卡***丢了"),
        ("我是11010519491231002x，查一下", "我是***，查一下"),
        ("110105 19491231 002X", "***"),
        ("it's 078-05-1120", "it's ***"),
        ("ssn 078051120", "ssn ***"),
        ("cpf 390.533.447-05", "cpf ***"),
        ("passport no. E12345678, thanks", "passport no. ***, thanks"),
        ("My password is hunter2.", "My password is ***."),
        ("password: Tr0ub4dor&3 please", "password: *** please"),
        ("my password is sunshine, can you check", "my password is ***, can you check"),
        ('the password is "no more cats" I think', 'the password is "***" I think'),
        ("the PIN for my debit card is 4821", "the PIN for my debit card is ***"),
        ("change my pin from 4821 to 9034", "change my pin from *** to ***"),
        ("pin4821", "pin***"),
        ("PIN 48 21", "PIN ***"),
        ("4821 is my new PIN", "*** is my new PIN"),
        ("我的密码是abc123谢谢", "我的密码是***谢谢"),
        ("验证码：８８２１３４", "验证码：***"),
        ("把密码改成739154", "把密码改成***"),
        ("739154是我的密码", "***是我的密码"),
        ("refund my order to 5555 5555 5555 4444", "refund my order to ***"),
        ("4012/8888/8888/1881", "***"),
        ("4242 4242 4242 4242 12/28 737", "*** 12/28 ***"),
        ("4242424242424242, 737, exp 08/2029", "***, ***, exp 08/2029"),
        ("my visa 4012 8888 8888 1882 fails", "my visa *** fails"),
        ("验证码为718204，5分钟内有效", "验证码为***，5分钟内有效"),
        ("I typed 7391 as my pin", "I typed *** as my pin"),
        ("my PIN is either 7402 or 1596.", "my PIN is either *** or ***."),
        ("I tried Winter2026! as my password", "I tried *** as my password"),
        ("the code you sent me is 718 204", "the code you sent me is ***"),
        ("我输入Wang8899提示密码错误", "我输入***提示密码错误"),
    ],
)
def test_a_secret_is_found(text, masked):
    assert FINDER.masked(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "where is order 4111111111111111?",
        "订单号是4111111111111111",
        "tracking 9400 1000 0000 0000 0000 00",
        "4111111111111112",
        "call +44 20 7946 0958 or 415-555-0132 or 13800138000",
        "+49 151 2345 6789 0",
        "send $4,111,111.11 on 2027-01-02",
        "order 112-1234567-1234567",
        "my password is wrong",
        "my password is not working",
        "my password was changed.",
        "I forgot my pin and my order is 123456",
        "the pin for my order number is missing, it is 123456",
        "my PIN was 3 times wrong",
        "I reset my password from bob1@example.com",
        "the spinning class at 1800",
        "the card ending in 4821",
        "我忘了密码，订单123456",
        "send the OTP to 9876543210",
        "my pin is blocked and I need 5000 today",
        "I have had this PIN since 2019",
        "account 68318931, and I forget my pin",
        "my pin is blocked, call +44 7700 900123",
        "error code 5003 on login",
        "promo code SAVE20",
        "reset the password for jo88@example.com",
    ],
)
def test_other_numbers_and_words_survive(text):
    assert FINDER.find(text) == []


def test_a_code_is_found_by_the_question_that_it_answers():
    assert [s.text for s in FINDER.find("Maple2024!", question="Which password did you try?")] == [
        "Maple2024!"
    ]
    assert FINDER.find("739154", question="Which order?") == []


@pytest.mark.parametrize("text", ["+44 7700 900123", "138 0013 8000", "born 04/12/1988", "94107-1234"])
def test_no_part_of_a_longer_number_has_the_shape_of_a_pin(text):
    assert FINDER.find(text, ["d4", "d6"]) == []


def test_an_author_adds_and_removes_kinds():
    finder = SecretFinder(
        {"member": r"M\d{6}", "door": r"door (?P<secret>\d+)", "card": False}, ["safe_word"]
    )
    text = "M123456, door 77, safe word x9y8, 4111111111111111"
    assert finder.masked(text) == "***, door ***, safe word ***, 4111111111111111"


def test_a_text_that_a_pattern_cannot_finish_is_hidden_whole(monkeypatch):
    monkeypatch.setattr("cuecard.language.secrets.finder.SECONDS", 0.01)
    assert SecretFinder({"slow": r"(a|aa)+$"}).masked("a" * 60 + "!") == "***"


@given(
    st.text("0123456789", min_size=14, max_size=14),
    st.sampled_from(["", " ", "-"]),
    st.text("ab 好，", max_size=8),
)
def test_any_card_is_found_however_it_is_grouped(digits, gap, around):
    number = f"4{digits}{luhn.calc_check_digit(f'4{digits}')}"
    typed = gap.join(number[at : at + 4] for at in range(0, 16, 4))
    assert typed in [secret.text for secret in FINDER.find(f"{around} {typed} {around}")]


@given(
    st.lists(
        st.sampled_from(
            ["pin", "password", " is ", "密码", " ", "４", "1111", "-", '"', "İ", "\n", "x", "code"]
        )
    )
)
def test_what_is_found_stands_where_it_is_said_to(parts):
    text = "".join(parts)
    assert all(s.text and text.startswith(s.text, s.start) for s in FINDER.find(text, ["d4", "w5"]))
