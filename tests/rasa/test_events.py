from cuecard.rasa.events import result_of


def test_slot_events_apply_in_order():
    events = [
        {"event": "slot", "name": "a", "value": 1},
        {"event": "reset_slots"},
        {"event": "slot", "name": "b", "value": 2},
    ]
    assert result_of(events, None, {"a": None, "b": 0}).slots == {"a": None, "b": 2}


def test_a_named_response_carries_its_values_and_text_is_the_tools_own():
    unused = {"text": None, "buttons": [], "elements": [], "custom": {}, "image": None, "response": None}
    messages = [
        unused | {"template": "utter_hi", "name": "Jo"},
        unused,
        {"text": "{x}", "buttons": [{"title": "Go"}]},
    ]
    named, own = result_of([], messages).say
    assert (named.text, named.response, named.metadata) == ("", "utter_hi", {"name": "Jo"})
    assert (own.text, own.source, own.buttons[0].payload) == ("{x}", "tool", "Go")


def test_an_event_with_no_effect_is_reported(caplog):
    result_of([{"event": "export"}], [])
    assert "'export'" in caplog.text
