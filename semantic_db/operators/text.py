"""The text of labels: its case, length, digest and ends, and editing it."""

import re
from collections.abc import Callable
from typing import Annotated

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.parameters import PLAIN_KINDS, Count, Kind, Text, Whole
from semantic_db.evaluator.registry import function, lift, operator
from semantic_db.syntax.tree import Parameter
from semantic_db.values.kets import Kets, Value, add_up, first_label, flatten, number_ket


@operator("hash", "ket-hash", on="label")
def hash_(label: str, digits: Count) -> str:
    """Replace each label by the last digits of its MD5 digest. Labels that collide add up.

    sa: hash[6] |WP: Adelaide>
    |d96f29>
    """
    from hashlib import md5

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


def _read_affix(parameter: Parameter) -> object:
    number = parameter.number
    if number is None:
        return PLAIN_KINDS[str].read(parameter)
    return number if isinstance(number, int) and number >= 0 else None


Affix = Annotated[str | int, Kind("text, or a whole number, 0 or more", _read_affix)]


@operator("remove-prefix", on="label")
def remove_prefix(label: str, prefix: Affix) -> str:
    """Remove this text from the start of each label that has it. A number removes that many.

    sa: remove-prefix["re"] (|redo> + |undo>)
    |do> + |undo>
    sa: remove-prefix[2] |undo>
    |do>
    """
    return label[prefix:] if isinstance(prefix, int) else label.removeprefix(prefix)


@operator("remove-suffix", on="label")
def remove_suffix(label: str, suffix: Affix) -> str:
    """Remove this text from the end of each label that has it. A number removes that many.

    sa: remove-suffix["s"] (|cats> + |cat>)
    2|cat>
    """
    return label[: -suffix or None] if isinstance(suffix, int) else label.removesuffix(suffix)


@operator("replace", on="label")
def replace(label: str, characters: Text, new: Text) -> str:
    """Replace every one of these characters by the new text. For words, use `string-replace`.

    sa: replace["-_", " "] |well-known_name>
    |well known name>
    """
    return label.translate(dict.fromkeys(map(ord, characters), new))


@operator("delete", on="label")
def delete(label: str, character: Text, place: Whole) -> str:
    """Remove the character at a place, if it is this one. The first place is 0, the last -1.

    sa: delete[r, 2] |cart>
    |cat>
    """
    return substitute(label, "", character, place)


@operator("insert", on="ket", asks_empty=True)
def insert(label: str, coefficient: float, text: Text, place: Whole) -> Kets:
    """Put text before a place, or at the nearer end. The first place is 0, the last -1.

    sa: insert[r, 2] |cat>
    |cart>
    """
    return {label[:place] + text + label[place:]: coefficient}


@operator("substitute", on="label")
def substitute(label: str, new: Text, character: Text, place: Whole) -> str:
    """Replace the character at a place, if it is this one. The first place is 0, the last -1.

    sa: substitute[ies, y, -1] (|pony> + |horse>)
    |ponies> + |horse>
    """
    if not -len(label) <= place < len(label) or label[place] != character:
        return label
    return label[:place] + new + label[place:][1:]


@operator("insert-string", on="sp")
def insert_string(kets: Kets, text: Text, *more: Text) -> list[Kets]:
    """Fill `{1}`, `{2}` and so on with the parameters. Each ket becomes a position of its own.

    sa: insert-string["Ada", 36] |{1} is {2}>
    |Ada is 36>
    """
    texts = {str(place): each for place, each in enumerate((text, *more), 1)}

    def fill(gap: re.Match[str]) -> str:
        if (filling := texts.get(gap[1].lstrip("0"))) is None:
            raise EvaluationError(f"insert-string[...] has no parameter for {gap[0]}")
        return filling

    return [{re.sub(r"\{([0-9]+)\}", fill, label): c} for label, c in kets.items()]


@function("string-replace", reserved=True)
def string_replace(old: Value, new: Value, *, given: Value) -> list[Kets]:
    """Replace each label of `old` in turn by that of `new`, wherever it occurs in the input.

    sa: string-replace(|cat> + |dog>, |pet>) |my cat and your dog>
    |my pet and your pet>
    """
    targets, replacement = list(flatten(old)), first_label(new)

    def replaced(label: str) -> str:
        for target in targets:
            label = label.replace(target, replacement)
        return label

    return [add_up((replaced(label), c) for label, c in kets.items()) for kets in given]


@function("rewrite", aliases=["rename-kets"])
def rewrite(value: Value, old: Value, new: Value) -> list[Kets]:
    """Do `string-replace(old, new)` on the first argument.

    sa: rewrite(|colour>, |our>, |or>)
    |color>
    """
    return string_replace(old, new, given=value)
