"""A layered layout: rank the boxes, order each layer to cut crossings, then straighten the arrows.

Boxes take the even layers. An arrow has a spot in every layer that it crosses, one of which holds its label,
so nothing is ever drawn over anything else.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean, median

Size = tuple[float, float]

GAP = 16
LAYER_GAP = 20
SWEEPS = 12
HUB = 6


@dataclass(eq=False)
class Spot:
    width: float = 0
    height: float = 0
    layer: int = 0
    x: float = 0
    y: float = 0
    reach: float = 0
    """Half of its layer's height."""
    above: list["Spot"] = field(default_factory=list)
    below: list["Spot"] = field(default_factory=list)
    spans: bool = False
    """Arrows may meet it anywhere along its width."""

    def nearest(self, x: float) -> float:
        play = self.width / 2 - GAP if self.spans else 0
        return min(max(x, self.x - play), self.x + play)


@dataclass
class Route:
    spots: list[Spot]
    """From the upper box to the lower one."""
    label: Spot
    upward: bool


def lay_out(boxes: Sequence[Size], arrows: Sequence[tuple[int, int, Size]]) -> tuple[list[Spot], list[Route]]:
    """The centre of each box and the route of each arrow. No arrow may lead from a box to itself."""
    back = _back_edges(len(boxes), [(source, target) for source, target, _ in arrows])
    downward = [(t, s) if (s, t) in back else (s, t) for s, t, _ in arrows]
    spots = [Spot(*size) for size in boxes]
    parents: dict[int, list[int]] = {index: [] for index in range(len(boxes))}
    for upper, lower in downward:
        parents[lower].append(upper)
    for index in TopologicalSorter(parents).static_order():
        spots[index].layer = max((spots[parent].layer + 2 for parent in parents[index]), default=0)
    layers: list[list[Spot]] = [[] for _ in range(max(spot.layer for spot in spots) + 1)]
    routes = []
    for (upper, lower), (source, _, size) in zip(downward, arrows, strict=True):
        between = [Spot(layer=layer) for layer in range(spots[upper].layer + 1, spots[lower].layer)]
        # A label stands next to the box that its arrow leaves.
        label = between[0 if source == upper else -1]
        label.width, label.height = size
        routes.append(Route([spots[upper], *between, spots[lower]], label, source != upper))
        for one, other in pairwise(routes[-1].spots):
            one.below.append(other)
            other.above.append(one)
    for spot in [*spots, *(spot for route in routes for spot in route.spots[1:-1])]:
        layers[spot.layer].append(spot)
    _place(_ordered(layers))
    return spots, routes


def _back_edges(count: int, edges: list[tuple[int, int]]) -> set[tuple[int, int]]:
    """The edges that close a cycle, by a depth-first walk from the first box."""
    onward: list[list[int]] = [[] for _ in range(count)]
    for source, target in reversed(edges):
        onward[source].append(target)
    back, seen = set(), set()
    for root in range(count):
        trail = {} if root in seen else {root: None}
        while trail:
            seen.add(here := next(reversed(trail)))
            if not onward[here]:
                del trail[here]
            elif (target := onward[here].pop()) in trail:
                back.add((here, target))
            elif target not in seen:
                trail[target] = None
    return back


def _ordered(layers: list[list[Spot]]) -> list[list[Spot]]:
    """Sweep up and down, moving each spot towards its neighbours, and keep the order that crosses least."""
    rank = {spot: index for layer in layers for index, spot in enumerate(layer)}
    best, fewest = layers, None
    for sweep in range(SWEEPS):
        _sweep(layers, rank, sweep)
        crossings = sum(_crossings(layer, rank) for layer in layers)
        if fewest is None or crossings < fewest:
            best, fewest = [list(layer) for layer in layers], crossings
        if not crossings:
            break
    return best


def _sweep(layers: list[list[Spot]], rank: dict[Spot, int], number: int) -> None:
    """Sort each layer by its neighbours' mean rank: downwards on even sweeps, upwards on odd ones."""
    side = "below" if number % 2 else "above"
    for layer in reversed(layers) if number % 2 else layers:
        # Ties are broken both ways in turn, which gets out of orders that a sweep would only repeat.
        if number % 4 > 1:
            layer.reverse()
        layer.sort(key=lambda spot: fmean(rank[other] for other in getattr(spot, side) or [spot]))
        rank.update({spot: index for index, spot in enumerate(layer)})


def _crossings(layer: list[Spot], rank: dict[Spot, int]) -> int:
    """How many pairs of arrows cross between this layer and the next."""
    ends = [end for spot in layer for end in sorted(rank[other] for other in spot.below)]
    return sum(earlier > end for index, end in enumerate(ends) for earlier in ends[:index])


def _place(layers: list[list[Spot]]) -> None:
    _straighten(layers)
    # A box with many arrows becomes a bar that spans them, so that they need not fan out.
    if hubs := [spot for layer in layers for spot in layer if len(spot.below) >= HUB]:
        for hub in hubs:
            left, right = _extent(hub)
            hub.width, hub.spans = max(hub.width, right - left + 3 * GAP), True
        _straighten(layers)
    top = 0.0
    for layer in layers:
        reach = max((spot.height for spot in layer), default=0) / 2
        for spot in layer:
            spot.y, spot.reach = top + reach, reach
        shifts = [abs(s.x - other.x) for s in layer for other in s.below if not (s.spans or other.spans)]
        top += 2 * reach + LAYER_GAP + min(max(shifts, default=0) / 8, 2 * LAYER_GAP)


def _straighten(layers: list[list[Spot]]) -> None:
    for sweep in range(2 * SWEEPS + 1):
        for layer in reversed(layers) if sweep % 2 else layers:
            _pack(layer, [_wish(spot, spot.below if sweep % 2 else spot.above) for spot in layer])


def _extent(hub: Spot) -> tuple[float, float]:
    """How far apart its arrows are one layer of boxes further down."""
    ends = [end.x for spot in hub.below for end in spot.below]
    return min(ends), max(ends)


def _wish(spot: Spot, neighbours: list[Spot]) -> float:
    if spot.spans:
        return fmean(_extent(spot))
    return median([other.nearest(spot.x) for other in neighbours] or [spot.x])


def _pack(layer: list[Spot], wishes: list[float]) -> None:
    """Put each spot as near to its wish as order and spacing allow, by pooling neighbours that collide."""
    offsets = [0, *accumulate((one.width + other.width) / 2 + GAP for one, other in pairwise(layer))]
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=False):
        total, count = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            earlier, more = pools.pop()
            total, count = total + earlier, count + more
        pools.append((total, count))
    starts = [total / count for total, count in pools for _ in range(count)]
    for spot, start, offset in zip(layer, starts, offsets, strict=False):
        spot.x = start + offset
