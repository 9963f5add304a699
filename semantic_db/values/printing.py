"""Values as text: for the console, for `dump`, and in the exact forms that read back."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from semantic_db.text.messages import counted
from semantic_db.text.terminal import harmless
from semantic_db.values.kets import Kets, LazyKets, Value
from semantic_db.values.labels import escape
from semantic_db.values.numbers import fixed_form

_KETS_PER_PIECE = 256
_CHARACTERS_IN_A_START = 2000


def show_coefficient(number: float) -> str:
    if number % 1 == 0:
        return str(int(number))
    rounded = round(number, 3)
    return repr(rounded) if rounded else fixed_form(number, 3)


def short_number(number: float) -> str:
    return show_coefficient(number) if 0.001 <= abs(number) < 1e12 else f"{number + 0.0:.3g}"


def saved_coefficient(number: float) -> str:
    return repr(number).removesuffix(".0")


def show(value: Value) -> str:
    """As a query prints it."""
    return " . ".join(map(_show_kets, value)) or "|>"


def show_in_pieces(value: Value) -> Iterator[str]:
    """The text of `show`, with no more kets read than the pieces taken need."""
    for position, kets in enumerate(value or ({},)):
        if position:
            yield " . "
        pieces = map(_signed, _batches(kets))
        yield next(pieces, "|>").removeprefix(" + ")
        yield from pieces


def start_of(value: Value) -> str:
    """As a query prints the value, but a long one is cut short and its size given."""
    text = ""
    for piece in show_in_pieces(value):
        text += harmless(piece)
        if len(text) > _CHARACTERS_IN_A_START:
            start = text[:_CHARACTERS_IN_A_START]
            return f"{start[: start.rfind('>') + 1] or start} ... ({size_of(value)} in all)"
    return text


def _batches(kets: Kets) -> Iterator[Iterable[tuple[str, float]]]:
    starts = range(0, len(kets), _KETS_PER_PIECE)
    if isinstance(kets, LazyKets):
        return (kets.sliced(start, start + _KETS_PER_PIECE).items() for start in starts)
    terms = iter(kets.items())
    return (islice(terms, _KETS_PER_PIECE) for _ in starts)


def _show_kets(kets: Kets) -> str:
    return _signed(kets.items()).removeprefix(" + ") or "|>"


def _signed(terms: Iterable[tuple[str, float]]) -> str:
    return "".join(
        f"{' - ' if c < 0 else ' + '}{'' if abs(c) == 1 else show_coefficient(abs(c))}|{label}>"
        for label, c in terms
    )


def show_as_rule(value: Value) -> str:
    """As `dump` prints it: every ket is added, and a negative coefficient keeps its sign."""
    return _as_sums(value, show_coefficient, str)


def show_exact(value: Value, coefficient: Callable[[float], str] = repr) -> str:
    """Text that evaluates to exactly this value."""
    # Reading drops an empty first term, so an empty first element needs a spare one.
    spare = "|> . " if value and not value[0] else ""
    return spare + _as_sums(value, coefficient, escape)


def show_saved(value: Value) -> str:
    return show_exact(value, saved_coefficient)


def _as_sums(value: Value, coefficient: Callable[[float], str], spell: Callable[[str], str]) -> str:
    sums = (
        " + ".join([f"{'' if c == 1 else coefficient(c)}|{spell(x)}>" for x, c in kets.items()])
        for kets in value
    )
    return " . ".join([text or "|>" for text in sums]) or "|>"


def _whole_or_two_decimals(number: float) -> str:
    return str(int(number)) if number % 1 == 0 else fixed_form(number, 2)


def show_readable(value: Value, form: Callable[[float], str] = _whole_or_two_decimals) -> str:
    """As `display` and table cells show it: `cat, 2 fish . 0.50 dog`."""
    return " . ".join(
        ", ".join(x if c == 1 else f"{form(c)} {x}" for x, c in kets.items()) for kets in value
    )


def size_of(value: Value) -> str:
    kets = counted(sum(map(len, value)), "ket")
    return kets if len(value) <= 1 else f"{len(value):,} positions and {kets}"
