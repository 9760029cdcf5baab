import pytest

from cuecard import Assistant


@pytest.mark.parametrize("message", ["Ann Lee", "My name is Ann Lee", "it's Ann Lee"])
def test_a_name_slot_drops_the_frame_whatever_the_slot_is_called(message):
    assistant = Assistant(
        slots={"guest": {"type": "name"}},
        responses={"utter_ask_guest": "Who is coming?", "utter_noted": "Noted: {guest}."},
        flows={
            "sign_up": {"description": "Sign up", "steps": [{"collect": "guest"}, {"action": "utter_noted"}]}
        },
    )
    with assistant.open() as desk:
        session = desk.session()
        session.send("/StartFlow(sign_up)")
        assert session.send(message).replies[0].text == "Noted: Ann Lee."
