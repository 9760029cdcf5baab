import json

from cuecard import Assistant, tool


def test_an_edit_in_json_keeps_decimals_and_times():
    @tool(read_only=True)
    def write_offer():
        return {"name": "Tent", "price": 189, "extras": [{"price": 4.5}], "starts_at": "2031-03-10T09:00:00Z"}

    flow = {"description": "Write an offer.", "steps": [{"review": "write_offer"}]}
    with Assistant(flows={"offer": flow}, start="offer", tools=[write_offer]).open() as desk:
        session = desk.session()
        first = session.start()
        old, shown = first.cards[-1].content, first.public()["cards"][-1]["content"]

        def edit(**changes):
            return session.send(f"/EditCard({json.dumps(shown | changes)})").cards[-1].content

        assert edit(price="150") == old | {"price": 150}
        assert edit(price="cheap")["price"] == edit(starts_at="soon")["price"] == 150
        assert edit(starts_at="2031-04-10T09:00:00Z")["starts_at"].month == 4
