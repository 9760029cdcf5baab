"""A diagram as Mermaid text."""

from cuecard.pictures.diagram import COLOURS, Diagram, Kind, lines

_SHAPES: dict[Kind, tuple[str, str]] = {
    "end": ("([", "])"),
    "question": ("[/", "/]"),
    "confirmation": ("{{", "}}"),
    "tool": ("[[", "]]"),
    "response": ("(", ")"),
    "flow": (">", "]"),
    "branch": ("{", "}"),
}
_LINKS = {"faint": "-.->", "normal": "-->", "bold": "==>"}
_ESCAPES = {ord(letter): f"#{ord(letter)};" for letter in '"#&<>`%|;\\$*{}[]:'}


def mermaid(diagram: Diagram) -> str:
    rows = []
    for index, box in enumerate(diagram.boxes):
        opening, closing = _SHAPES.get(box.kind, ("[", "]"))
        # The suffix keeps class names clear of Mermaid's keywords, such as `end`.
        rows.append(f"n{index}{opening}{_quoted(box.label, box.note)}{closing}:::{box.kind}Box")
    for arrow in diagram.arrows:
        label = f"|{_quoted(arrow.label)}|" if arrow.label else ""
        rows.append(f"n{arrow.source} {_LINKS[arrow.weight]}{label} n{arrow.target}")
    for kind in dict.fromkeys(box.kind for box in diagram.boxes):
        fill, outline, text = COLOURS[kind]
        rows.append(f"classDef {kind}Box fill:{fill},stroke:{outline},color:{text}")
    return "flowchart TD\n" + "".join(f"  {row}\n" for row in rows)


def _quoted(*texts: str) -> str:
    return '"' + "<br/>".join(line.translate(_ESCAPES) for text in texts for line in lines(text)) + '"'
