"""A diagram as SVG. It has no script, no style sheet and no link, so any viewer shows it the same."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise

from rich.cells import cell_len

from cuecard.pictures.diagram import COLOURS, Arrow, Box, Diagram, lines
from cuecard.pictures.layout import Route, Size, Spot, lay_out

FONTS = "Helvetica, Arial, 'DejaVu Sans', 'Liberation Sans', 'Noto Sans', sans-serif"
LABEL, NOTE = 13, 11
LEADING = 1.35
MARGIN = 20
LOOP = 26
HEAD = 8
_STROKES = {"faint": ("#cbd5e1", 1.0), "normal": ("#64748b", 1.3), "bold": ("#4f46e5", 2.2)}

Row = tuple[str, int]
"""A line of text and its size."""


def svg(diagram: Diagram) -> str:
    loops = {arrow.source: arrow for arrow in diagram.arrows if arrow.source == arrow.target}
    arrows = [arrow for arrow in diagram.arrows if arrow.source != arrow.target]
    sizes = [_box_size(box) for box in diagram.boxes]
    spots, routes = _laid_out(sizes, arrows, loops)
    left, width, height = _canvas(spots, routes)
    for spot, size in zip(spots, sizes, strict=True):
        if not spot.spans:
            spot.width = size[0]
    routed = sorted(zip(arrows, routes, strict=True), key=lambda pair: _STROKES[pair[0].weight][1])
    parts = [
        *(_arrow(arrow, route) for arrow, route in routed),
        *(_loop(arrow, spots[index]) for index, arrow in loops.items()),
        *(_label(arrow, route.label.x, route.label.y) for arrow, route in routed),
        *(_box(box, spot) for box, spot in zip(diagram.boxes, spots, strict=True)),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="{left:.0f} {-MARGIN} {width:.0f} {height:.0f}" font-family="{FONTS}" '
        f'text-anchor="middle" role="img">\n<title>{escape(" ".join(lines(diagram.title)))}</title>\n'
        f'<rect x="{left:.0f}" y="{-MARGIN}" width="{width:.0f}" height="{height:.0f}" fill="#ffffff"/>\n'
        + "\n".join(filter(None, parts))
        + "\n</svg>\n"
    )


def _laid_out(
    sizes: list[Size], arrows: list[Arrow], loops: dict[int, Arrow]
) -> tuple[list[Spot], list[Route]]:
    # A loop hangs on its box's right. Room on both sides keeps the box centred.
    room = {index: 2 * (LOOP + _size(_caption(arrow))[0] + 4) for index, arrow in loops.items()}
    return lay_out(
        [(width + room.get(index, 0), height) for index, (width, height) in enumerate(sizes)],
        [(arrow.source, arrow.target, _size(_caption(arrow))) for arrow in arrows],
    )


def _canvas(spots: list[Spot], routes: list[Route]) -> tuple[float, float, float]:
    """The left edge, width and height of an area that holds everything, with a margin."""
    everything = [*spots, *(spot for route in routes for spot in route.spots)]
    left = min(spot.x - spot.width / 2 for spot in everything) - MARGIN
    width = max(spot.x + spot.width / 2 for spot in everything) + MARGIN - left
    return left, width, max(spot.y + spot.reach for spot in spots) + 2 * MARGIN


def _rows(box: Box) -> list[Row]:
    return [(line, LABEL) for line in lines(box.label)] + [(line, NOTE) for line in lines(box.note)]


def _caption(arrow: Arrow) -> list[Row]:
    return [(line, NOTE) for line in lines(arrow.label, 28)]


def _size(rows: list[Row]) -> Size:
    """Estimated for the widest of the fonts, since the viewer chooses among them."""
    widths = [size * sum(map(_ems, text)) * (1.1 if size == LABEL else 1) for text, size in rows]
    return max(widths, default=0), sum(size * LEADING for _, size in rows)


def _ems(letter: str) -> float:
    if cell_len(letter) > 1 or letter in "mwMW@%…":
        return 1
    return 0.36 if letter in " iljtfr.,:;'!|()" else 0.78 if letter.isupper() or letter in "<>=+&" else 0.62


def _box_size(box: Box) -> Size:
    width, height = _size(_rows(box))
    return (width + 30, height + 10) if box.kind == "end" else (max(width + 32, 110), height + 18)


def _text(rows: list[Row], x: float, y: float, colour: str) -> Iterator[str]:
    y -= _size(rows)[1] / 2
    for text, size in rows:
        weight = ' font-weight="600"' if size == LABEL else ""
        place = f'x="{x:.1f}" y="{y + size:.1f}"'
        yield f'<text {place} font-size="{size}" fill="{colour}"{weight}>{escape(text)}</text>'
        y += size * LEADING


def _rect(x: float, y: float, width: float, height: float, style: str) -> str:
    corner = f'x="{x - width / 2:.1f}" y="{y - height / 2:.1f}"'
    return f'<rect {corner} width="{width:.1f}" height="{height:.1f}" {style}/>'


def _box(box: Box, spot: Spot) -> str:
    fill, outline, ink = COLOURS[box.kind]
    style = f'fill="{fill}" stroke="{outline}" stroke-width="1.4"'
    x, y, width, height = spot.x, spot.y, spot.width, spot.height
    if box.kind == "confirmation":
        corners = [(-1, 0, 0), (-1, -1, 12), (1, -1, -12), (1, 0, 0), (1, 1, -12), (-1, 1, 12)]
        points = " ".join(
            f"{x + a * width / 2 + inset:.1f},{y + b * height / 2:.1f}" for a, b, inset in corners
        )
        shape = f'<polygon points="{points}" {style}/>'
    elif box.kind == "tool":
        shape = _rect(x, y, width, height, style) + _rect(x, y, width - 12, height, style)
    else:
        radius = {"end": height / 2, "response": 16}.get(box.kind, 6)
        shape = _rect(x, y, width, height, f'rx="{radius:.0f}" {style}')
    return shape + "".join(_text(_rows(box), x, y, ink))


def _label(arrow: Arrow, x: float, y: float) -> str:
    if not (rows := _caption(arrow)):
        return ""
    ink = {"faint": "#94a3b8", "normal": "#334155", "bold": "#3730a3"}[arrow.weight]
    return _rect(x, y, *_size(rows), 'rx="4" fill="#ffffff"') + "".join(_text(rows, x, y, ink))


def _port(box: Spot, side: list[Spot], neighbour: Spot) -> float:
    """Arrows meet a box side by side, in the order in which they come."""
    if box.spans:
        return box.nearest(neighbour.x)
    place = sum(other.x < neighbour.x for other in side) - (len(side) - 1) / 2
    return box.x + place * min(22, (box.width - 28) / len(side))


def _arrow(arrow: Arrow, route: Route) -> str:
    upper, *between, lower = route.spots
    start, end = _port(upper, upper.below, between[0]), _port(lower, lower.above, between[-1])
    top, bottom = upper.y + upper.height / 2, lower.y - lower.height / 2
    first, last = top + HEAD * route.upward, bottom - HEAD * (not route.upward)
    points = [
        (start, first),
        (start, max(first, upper.y + upper.reach)),
        *(
            (spot.x, spot.y + side * spot.reach / (1 if spot.layer % 2 == 0 else 2))
            for spot in between
            for side in (-1, 1)
        ),
        (end, min(last, lower.y - lower.reach)),
        (end, last),
    ]
    path = f"M{start:.1f} {first:.1f}"
    for (x1, y1), (x2, y2) in pairwise(points):
        middle = (y1 + y2) / 2
        bend = f"C{x1:.1f} {middle:.1f} {x2:.1f} {middle:.1f} {x2:.1f} {y2:.1f}"
        path += f"V{y2:.1f}" if abs(x1 - x2) < 0.05 else bend
    x, y, towards = (start, top, HEAD) if route.upward else (end, bottom, -HEAD)
    return _stroke(arrow, path, f"M{x:.1f} {y:.1f}l-4 {towards}h8z")


def _loop(arrow: Arrow, box: Spot) -> str:
    x, y = box.x + box.width / 2, box.y
    path = f"M{x:.1f} {y - 9:.1f}c{LOOP} -4 {LOOP + 4} 18 {HEAD} 18"
    centre = x + LOOP + 2 + _size(_caption(arrow))[0] / 2
    return _stroke(arrow, path, f"M{x:.1f} {y + 9:.1f}l{HEAD} -4v8z") + _label(arrow, centre, y)


def _stroke(arrow: Arrow, path: str, head: str) -> str:
    colour, width = _STROKES[arrow.weight]
    line = f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'
    return f'{line}<path d="{head}" fill="{colour}"/>'
