"""Figures that follow from the evidence: sums, differences, products and counts."""

import ast
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal, DecimalException
from functools import cached_property
from itertools import combinations, product

from cuecard.language.evidence import Evidence
from cuecard.language.facts import NUMBERS, Fact, numbers_in
from cuecard.tools.checks.backing import last_message
from cuecard.tools.checks.reading import ParsedReply
from cuecard.tools.checks.records import Cell, Records, StatedValue, number_of

_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans("×x÷−（）", "**/-()")
_ROUNDINGS = {"ceil": ROUND_CEILING, "floor": ROUND_FLOOR, "round": ROUND_HALF_UP}
# A comma is kept only before the decimal places of `round(x, 2)`. Any other separates thousands.
_ARITHMETIC = re.compile(rf"(?:{'|'.join(_ROUNDINGS)})(?=\()|,(?= *\d *\))|[\d.+*/()%-]")
# Sums may use these without a source: a whole, percent, and the units of the clock and the calendar.
_CONSTANTS = frozenset(map(Decimal, (1, 7, 12, 24, 60, 100)))
# Among more numbers than these, some pair gives almost any figure.
_MOST_OPERANDS = 40
_MANY = 100
_CENT = Decimal("0.01")


def worked_out(
    expression: str, known: Callable[[Decimal], bool], assumed: Callable[[Decimal], bool] = lambda _: False
) -> Decimal | None:
    """The value of `=2*300+15`, or None unless it is arithmetic on numbers that are `known`.

    An `assumed` number may multiply or divide, as when units are converted, but is never added as an amount.
    """
    written = expression.strip("= ").partition("=")[0].translate(_SIGNS)
    try:
        tree = ast.parse("".join(_ARITHMETIC.findall(written)).replace("%", "/100"), mode="eval").body
        places = [arg for n in ast.walk(tree) if isinstance(n, ast.Call) for arg in n.args[1:]]
        numbers = [n for n in ast.walk(tree) if isinstance(n, ast.Constant) and n not in places]
        operands = {node: Decimal(str(node.value)) for node in numbers}
        if not isinstance(tree, ast.BinOp | ast.Call) or not any(map(known, operands.values())):
            return None
        products = (n for n in ast.walk(tree) if isinstance(getattr(n, "op", None), ast.Mult | ast.Div))
        factors = {side for node in products for side in ast.iter_child_nodes(node)}
        is_backed = all(
            number in _CONSTANTS or known(number) or (node in factors and assumed(number))
            for node, number in operands.items()
        )
        return _value(tree) if is_backed else None
    except (SyntaxError, ValueError, KeyError, DecimalException):
        return None


def _value(node: ast.expr) -> Decimal:
    match node:
        case ast.Constant(value=int() | float() as number):
            return Decimal(str(number))
        case ast.UnaryOp(op=ast.USub()):
            return -_value(node.operand)
        case ast.BinOp():
            return _OPERATORS[type(node.op)](_value(node.left), _value(node.right))
        case ast.Call(func=ast.Name(id=name), args=[inner]):
            return _value(inner).to_integral_value(_ROUNDINGS[name])
        case ast.Call(func=ast.Name(id=name), args=[inner, ast.Constant(value=int() as digits)]):
            return _value(inner).quantize(Decimal(1).scaleb(-digits), _ROUNDINGS[name])
    raise ValueError("Not arithmetic.")


def rounds_to(result: Decimal, stated: Decimal) -> bool:
    """Whether a result is the stated figure, sign aside, to the cent."""
    return abs(abs(result) - abs(stated)) <= _CENT / 2


def rounds_roughly_to(result: Decimal, stated: Decimal) -> bool:
    """The same, to the figure's last digit."""
    return (
        abs(abs(result) - abs(stated)) <= max(_CENT, Decimal(1).scaleb(int(stated.as_tuple().exponent))) / 2
    )


class Sums:
    """The figures that a reply may have worked out, from those that it states and those that it was given."""

    def __init__(
        self, reading: ParsedReply, stated: Sequence[Fact], records: Records, evidence: Evidence
    ) -> None:
        self._reading, self._stated, self._records = reading, list(stated), records
        self._business, self._said = evidence.only("business", "author"), evidence.only("customer", "request")
        self._results: set[Decimal] = set()

    def accept(self, fact: Fact) -> None:
        """Let later figures build on this one."""
        self._stated.append(fact)
        self._results.update(self._values(fact))

    def cited(self, fact: Fact, expression: str) -> bool:
        """Whether the draft's own working gives the figure. Not all of it may be the customer's."""
        foreign = self._foreign(fact) - self._counts

        def known(number: Decimal) -> bool:
            # The 0.9 of "10% off", and the 1.2 of "plus 20%".
            is_rate = 0 < abs(1 - number) < 1 and _has(self._business, abs(1 - number))
            is_given = _has(self._business, number) or _has(self._said, number)
            return number not in foreign and (number in self._counts | self._results or is_rate or is_given)

        result = worked_out(expression, known)
        if result is None or not any(self._gives(result, value, fact) for value in self._values(fact)):
            return False
        # "900*1" would make the customer's figure the business's.
        return not _has(self._said, result) or worked_out(expression, self._is_own) is not None

    def cited_loosely(self, fact: Fact, expression: str, told: Evidence) -> bool:
        """Whether the working is right if it may recall what the customer was `told`, and assume factors."""
        foreign = self._foreign(fact) - self._counts
        amounts = {abs(n) for cell in self._records.amounts if (n := number_of(cell.field))}
        amounts |= {*self._prices, *self._results}

        def known(number: Decimal) -> bool:
            # An amount must come from an amount: the 2 of "2*350" vouches for no price.
            is_own = number in amounts if fact.kind == "money" else self._is_own(number)
            is_told = _has(told, number) and (fact.kind != "money" or number not in self._counts)
            return number not in foreign and (is_own or is_told)

        result = worked_out(expression, known, assumed=lambda number: number not in foreign)
        return result is not None and any(self._gives(result, value, fact) for value in self._values(fact))

    def _gives(self, result: Decimal, stated: Decimal, fact: Fact) -> bool:
        """A percentage, or a figure that is said to be rough, need be right only to its last digit."""
        is_percent = fact.kind == "percent"
        if not (is_percent or self._reading.before("roughly", fact.start)):
            return rounds_to(result, stated)
        return rounds_roughly_to(result, stated) or (is_percent and rounds_roughly_to(result * 100, stated))

    def shown(self, fact: Fact) -> bool:
        """Whether the figure is a column's total, or follows from what the reply or the customer states."""
        if fact.kind not in NUMBERS or not (value := abs(fact.readings[0])):
            return False
        alike = [abs(f.readings[0]) for f in self._stated if f.kind == fact.kind and f is not fact]
        if value in self._records.totals or value in _combined(alike) or value in self._subtotals(fact):
            return True
        # "You are $15 short of $75", to someone who has spent $60.
        theirs = [abs(f.readings[0]) for f in self._asked if f.kind == fact.kind]
        if any(value in (own + other, abs(own - other)) for own, other in product(alike, theirs)):
            return True
        prices = [abs(f.readings[0]) for f in self._stated if f.kind == "money"]
        prices = prices or [*(set(self._prices) - self._foreign(fact)), *self._of_named_rows(fact)]
        rates = [f.readings[0] / 100 for f in self._stated if f.kind == "percent"]
        factors = [*self._quantities, *(1 + sign * rate for rate in rates for sign in (1, -1)), *rates]
        return any(_cents(price * factor) == value for price, factor in product(prices, factors))

    def possible(self, fact: Fact) -> bool:
        """Whether some two numbers of the evidence give the figure, which may be chance."""
        if fact.kind not in NUMBERS:
            return False
        value, numbers = abs(fact.readings[0]), [*self._prices, *self._quantities]
        held = {abs(n) for cell in self._records.cells if (n := number_of(cell.field))}
        numbers += held if len(held) <= _MOST_OPERANDS else []
        numbers += [n for m in self._said.meanings() for n in m.numbers][:_MOST_OPERANDS]
        # The 3 of "3 would be $90" may be only an example.
        amounts = {n.readings[0] for n in self._reading.facts if n.kind == "money"}
        is_factor = value in self._quantities and any(value * price in amounts for price in self._prices)
        # "Two fillings and a cleaning"
        lines = (price * count for price, count in product(self._prices, self._quantities))
        return (
            is_factor
            or any(value - line in self._prices for line in lines)
            or value in _combined(numbers)
            or any(a * b == value for a, b in combinations(numbers, 2))
        )

    def _subtotals(self, fact: Fact) -> set[Decimal]:
        """The totals of the rows that its sentence names: by each word, and all together."""
        groups = self._named(*self._reading.sentence(fact.start))
        together = [cell for group in groups for cell in group]
        return {total for cells in (*groups, together) for total in self._records.totals_of(cells)}

    def _of_named_rows(self, fact: Fact) -> list[Decimal]:
        """The numbers of the rows that its sentence names, whatever their keys are called."""
        named = self._named(*self._reading.sentence(fact.start))
        rows = {(cell.table, cell.rows[cell.table]) for group in named for cell in group}
        cells = (cell for cell in self._records.cells if (cell.table, cell.rows[cell.table]) in rows)
        return (
            [number for cell in cells if (number := number_of(cell.field))][:_MOST_OPERANDS] if rows else []
        )

    def _named(self, start: int, end: int) -> list[list[Cell]]:
        """The naming cells of each row, or group of rows, that a stretch of the reply names."""
        whole = [m.cells for m in self._mentions if start <= m.fact.start < end and m.fact.kind != "money"]
        return [*whole, *self._records.named_in_short(self._reading.text[start:end]).values()]

    def _foreign(self, fact: Fact) -> set[Decimal]:
        """The amounts of rows that the reply does not speak of, if the figure's sentence names a row."""
        start, end = self._reading.sentence(fact.start)
        named = [cell for group in self._named(start, end) for cell in group]
        if not named or self._reading.has("others", start, end):
            return set()
        tables = {cell.table for cell in named}
        spoken = [c for m in self._mentions for c in m.cells]
        spoken += [cell for group in self._named(0, len(self._reading.text)) for cell in group]
        rows = {cell.rows[table] for cell in spoken for table in tables & cell.rows.keys()}
        own: dict[Decimal, bool] = defaultdict(bool)
        for cell in self._records.amounts:
            near = all(cell.rows[table] in rows for table in tables & cell.rows.keys())
            own[abs(number_of(cell.field) or Decimal())] |= near
        return {number for number, near in own.items() if not near}

    @cached_property
    def _mentions(self) -> list[StatedValue]:
        """The texts, the ids and the amounts that the reply takes from the records."""
        found = self._records.mentions(self._reading)
        stated = (m for m in found if m.fact.kind != "money" or m.fact in self._stated)
        return [m for m in stated if m.fact.kind in ("money", "name") or m.is_name]

    def _is_own(self, number: Decimal) -> bool:
        return _has(self._business, number)

    def _values(self, fact: Fact) -> Iterator[Decimal]:
        yield from (n.readings[0] for n in numbers_in(fact.text, self._business.locale))

    @cached_property
    def _asked(self) -> list[Fact]:
        """The numbers of the customer's last message."""
        return numbers_in(last_message(self._said), self._said.locale)[:_MOST_OPERANDS]

    @cached_property
    def _quantities(self) -> list[Decimal]:
        """The small whole numbers of the reply, such as the two of "two nights"."""
        found = (
            n.readings[0] for n in numbers_in(self._reading.text, self._said.locale) if n.kind == "cardinal"
        )
        return [number for number in found if 1 < number < _MANY and not number % 1][:_MOST_OPERANDS]

    @cached_property
    def _counts(self) -> set[Decimal]:
        lengths = {Decimal(len(items)) for items in self._records.lists}
        return lengths | set(self._quantities)

    @cached_property
    def _prices(self) -> list[Decimal]:
        """The amounts that the business has given, if they are few."""
        amounts = {abs(n) for cell in self._records.amounts if (n := number_of(cell.field))}
        if len(amounts) <= _MOST_OPERANDS:
            units: dict[Decimal, set[str | None]] = defaultdict(set)
            for source in self._business.sources:
                for number, found in source.written.numbers.items():
                    units[number] |= found
            amounts |= {number for number, found in units.items() if found - {None, "time"}}
        return sorted(amounts) if len(amounts) <= _MOST_OPERANDS else []


def _has(evidence: Evidence, number: Decimal) -> bool:
    forms = (number, -number, number * 100, number / 100) if abs(number) < 1 else (number, -number)
    # A size may be written as one word, as in "Compost 50L", which is otherwise read as an id.
    size = re.compile(rf" {re.escape(f'{number:f}')}[a-z]{{1,3}} ")
    return any(
        form in meanings.numbers or (form > 1 and form / 100 in meanings.numbers and form < 100)
        for meanings in evidence.meanings()
        for form in forms
    ) or any(size.search(source.words) for source in evidence.sources)


def _combined(numbers: Sequence[Decimal]) -> set[Decimal]:
    """The sum and the difference of each two, and the sum of each run of neighbours."""
    numbers = numbers[: 2 * _MOST_OPERANDS]
    pairs = {result for a, b in combinations(numbers, 2) for result in (a + b, abs(a - b))}
    runs = (numbers[first:last] for first, last in combinations(range(len(numbers) + 1), 2))
    return pairs | {sum(run, Decimal()) for run in runs if len(run) > 2}


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(_CENT, ROUND_HALF_UP) if amount.adjusted() < 20 else amount
