"""The text of labels: its case, length, digest and ends."""

from collections.abc import Callable
from hashlib import md5

from semantic_db.evaluator.parameters import Count, Text, Whole
from semantic_db.evaluator.registry import function, operator
from semantic_db.evaluator.scopes import lift
from semantic_db.operators.counting import number_ket
from semantic_db.values.kets import Kets, Value, first_label


@operator("hash", "ket-hash", on="label")
def hash_(label: str, digits: Count) -> str:
    """Replace each label by the last digits of its MD5 digest. Labels that collide add up.

    sa: hash[6] |WP: Adelaide>
    |d96f29>
    """
    return md5(label.encode(), usedforsecurity=False).hexdigest()[-min(digits, 32) :]


@operator("to-upper", on="label", reserved=True, aliases=["upper-case"])
def to_upper(label: str, *places: Whole) -> str:
    """Put each label in upper case, or only the characters at these places, from 1.

    sa: to-upper[1] |paris>
    |Paris>
    """
    return _recased(label, places, str.upper) if places else label.upper()


@operator("to-lower", on="label", reserved=True, aliases=["lower-case"])
def to_lower(label: str, *places: Whole) -> str:
    """Put each label in lower case, or only the characters at these places, from 1.

    sa: to-lower |New York>
    |new york>
    """
    return _recased(label, places, str.lower) if places else label.lower()


def _recased(label: str, places: tuple[int, ...], recase: Callable[[str], str]) -> str:
    return "".join(recase(c) if place in places else c for place, c in enumerate(label, 1))


@operator("ket-length", on="ket", reserved=True, asks_empty=True)
def ket_length(label: str, coefficient: float) -> Kets:
    """Count the characters in each label.

    sa: ket-length |otter>
    |number: 5>
    """
    return number_ket(len(label))


@operator("has-prefix", on="ket", asks_empty=True)
def has_prefix(label: str, coefficient: float, prefix: Text) -> Kets:
    """Say whether each label starts with this text. The answer keeps the coefficient.

    sa: has-prefix["re"] (2|redo> + |undo>)
    2|yes> + |no>
    """
    return {"yes" if label.startswith(prefix) else "no": coefficient}


@operator("has-suffix", on="ket", asks_empty=True)
def has_suffix(label: str, coefficient: float, suffix: Text) -> Kets:
    """Say whether each label ends with this text. The answer keeps the coefficient.

    sa: has-suffix["s"] |cats>
    |yes>
    """
    return {"yes" if label.endswith(suffix) else "no": coefficient}


@function("substring-position")
def substring_position(wanted: Value, *, given: Value) -> Value:
    """Give each place, from 1, where some text starts in the input's labels. Overlaps count.

    sa: substring-position(|ana>) |banana>
    |2> + |4>
    """
    text = first_label(wanted)

    def places(label: str, coefficient: float) -> Kets:
        found, place = {}, 0
        while text and (place := label.find(text, place) + 1):
            found[str(place)] = 1.0
        return found

    return lift(places, "ket", asks_empty=False)(given)


@operator("select-chars", on="ket")
def select_chars(label: str, coefficient: float, place: Whole, *more: Whole) -> Kets:
    """Join the characters at these places. The first is 1, the last 0, the one before it -1.

    sa: select-chars[1, 2, 0] |carpet>
    |cat>
    """
    places = (each for each in (place, *more) if -len(label) < each <= len(label))
    return {"".join(label[each - 1] for each in places): 1.0}


@operator("extract-3-tail", on="ket")
def extract_3_tail(label: str, coefficient: float) -> Kets:
    """Keep the last three words of each label. A shorter label stays as it is.

    sa: extract-3-tail |the cat sat on the mat>
    |on the mat>
    """
    _, *tail = label.rsplit(" ", 3)
    return {" ".join(tail): 1.0} if len(tail) == 3 else {label: coefficient}


@operator("extract-3-tail-chars", on="ket")
def extract_3_tail_chars(label: str, coefficient: float) -> Kets:
    """Keep the last three characters of each label.

    sa: extract-3-tail-chars |walking>
    |ing>
    """
    return {label[-3:]: 1.0}
