from itertools import combinations
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Assistant, CuecardError
from cuecard.core.record import Button, Card, Progress, Reply, Stage, Task, Turn
from cuecard.graph.edges import EDGES
from cuecard.pictures.diagram import Arrow, Box, Diagram
from cuecard.pictures.flows import flow_picture
from cuecard.pictures.html import assistant_html, turn_html
from cuecard.pictures.layout import lay_out
from cuecard.pictures.picture import Picture
from cuecard.pictures.turns import graph_picture

MARKUP = '<script>"&'


def texts(picture):
    return [node.text for node in fromstring(picture.svg()).iter("{http://www.w3.org/2000/svg}text")]


def test_the_turn_graph_shows_every_node_and_every_exit():
    shown = {word for text in texts(graph_picture(EDGES)) for word in text.split(", ")}
    assert shown >= {
        *EDGES,
        *(label for exits in EDGES.values() if isinstance(exits, dict) for label in exits),
    }


def test_a_turns_path_stands_out():
    turn = Turn(path=[Stage(node=node, ms=1) for node in ("listen", "execute", "send")])
    diagram = graph_picture(EDGES, turn).diagram
    bold = {diagram.boxes[arrow.target].label for arrow in diagram.arrows if arrow.weight == "bold"}
    assert bold == {"listen", "execute", "send", "replies"}
    assert sum(box.kind == "stage" for box in diagram.boxes) == 3


def test_a_flow_tells_its_steps_apart_and_labels_its_branches():
    bank = Assistant.load("bank")
    diagram = flow_picture(bank.definition, "transfer_money").diagram
    kinds = {box.label: box.kind for box in diagram.boxes}
    wanted = {
        "ask amount": "question",
        "confirm": "confirmation",
        "transfer": "tool",
        "say utter_sent": "response",
    }
    assert kinds.items() >= wanted.items()
    branches = {arrow.label: diagram.boxes[arrow.target].label for arrow in diagram.arrows if arrow.label}
    assert branches == {"slots.confirm": "transfer", "else": "say utter_not_sent"}
    assert all(texts(flow_picture(bank.definition, flow)) for flow in bank.definition.flows)


@given(st.text())
def test_any_label_stays_text(label):
    picture = Picture(
        Diagram(label, [Box(label, "stage"), Box("b", "end")], [Arrow(0, 1, label), Arrow(0, 0, label)])
    )
    assert "b" in texts(picture)
    assert (picture.mermaid.count("\n"), picture.mermaid.count('"')) == (7, 8 if label else 4)
    assert "<" not in picture.mermaid.replace("<br/>", "")


def test_a_chinese_label_fits_its_box():
    root = fromstring(Picture(Diagram("", [Box("请问您想转多少钱" * 2, "stage")])).svg())
    box = root.findall("{http://www.w3.org/2000/svg}rect")[-1]
    assert float(box.get("width")) > 16 * 13


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda e: e[0] != e[1]), max_size=16))
def test_nothing_overlaps(edges):
    boxes, routes = lay_out([(100, 30)] * 8, [(source, target, (40, 15)) for source, target in edges])
    for one, other in combinations([*boxes, *(route.label for route in routes)], 2):
        apart = abs(one.x - other.x) * 2 >= one.width + other.width
        assert apart or abs(one.y - other.y) * 2 >= one.height + other.height


def test_the_suffix_chooses_the_form(tmp_path):
    picture = graph_picture({"only": "__end__"})
    for name, start in {
        "a.mmd": b"flowchart",
        "a.md": b"```mermaid",
        "a.SVG": b"<svg",
        "a.png": b"\x89PNG",
    }.items():
        picture.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(CuecardError, match=r"\.svg"):
        picture.save(tmp_path / "a.pdf")
    assert set(picture._repr_mimebundle_()) == {"text/plain", "image/svg+xml", "image/png"}


def test_html_escapes_every_value_and_hides_secrets():
    turn = Turn(
        message=f"{MARKUP} 4821",
        replies=[Reply(text=MARKUP, buttons=[Button(title=MARKUP, payload=MARKUP)])],
        cards=[Card(id="1", title=MARKUP, content=[MARKUP])],
        checklist=[Task(title=MARKUP, status="doing")],
        interview=Progress(name="form", values={MARKUP: MARKUP}),
        commands=[MARKUP],
        slots={"note": MARKUP},
        secrets=["4821"],
    )
    page = turn_html(turn) + assistant_html(Assistant(name=MARKUP).definition)
    assert page.count("&lt;script&gt;") == 12
    assert "<script" not in page and "4821" not in page


def test_an_interview_shows_its_progress_but_not_its_result():
    page = Progress(
        name="form",
        filled=1,
        total=2,
        turns_left=0,
        values={"note": MARKUP},
        missing={"age": MARKUP},
        agenda=[{"title": MARKUP, "turns": 1}],
        result={"pin": "4821"},
    )._repr_html_()
    assert "1 of 2" in page and "turns left" in page and "ended by" not in page
    assert page.count("&lt;script&gt;") == 3
    assert "<script" not in page and "4821" not in page
