"""Reading and writing the kets of a superposition by index. For positions, see the sequences."""

from collections.abc import Iterable

from semantic_db.evaluator.registry import function
from semantic_db.operators.sequences import named_places
from semantic_db.values.kets import Kets, Value, add_up, first_ket, flatten
from semantic_db.values.ordering import Term


def _terms_at(kets: Kets, indices: Kets) -> Iterable[Term]:
    terms = list(kets.items())
    return (terms[place] for place in named_places(indices, len(terms)))


def _replaced(kets: Kets, indices: Kets, new: Term) -> Kets:
    places = set(named_places(indices, len(kets)))
    return add_up(new if place in places else term for place, term in enumerate(kets.items()))


@function("read")
def read_kets(indices: Value, *, given: Value) -> list[Kets]:
    """Read kets of the input by index, in the order asked. The first is 1 and the last is -1.

    sa: read(|-1> + |1>) (|gold> + |silver> + 3|bronze>)
    3|bronze> + |gold>
    """
    wanted = flatten(indices)
    return [add_up(_terms_at(kets, wanted)) for kets in given]


@function("not-read")
def not_read(indices: Value, *, given: Value) -> list[Kets]:
    """Keep the kets of the input that no index names.

    sa: not-read(|1>) (|gold> + |silver> + 3|bronze>)
    |silver> + 3|bronze>
    """
    return write(indices, (), given=given)


@function("write")
def write(indices: Value, new: Value, *, given: Value) -> list[Kets]:
    """Give the input with each ket that an index names replaced by another, or removed for `|>`.

    sa: write(|2>, 5|tin>) (|gold> + |silver> + |bronze>)
    |gold> + 5|tin> + |bronze>
    """
    wanted, term = flatten(indices), first_ket(new[:1])
    return [_replaced(kets, wanted, term) for kets in given]
