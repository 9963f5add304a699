"""Reading labels as words, letters or n-grams, and writing lists as English phrases."""

from collections.abc import Callable, Sequence
from unicodedata import category

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Text
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value, add_up, each_ket, first_label, tally
from semantic_db.values.labels import pieces_of, split_value
from semantic_db.values.numbers import whole_if_near
from semantic_db.values.words import folded

_TEXT = "text: "


def _is_letter(character: str) -> bool:
    """Marks count, since many scripts write their vowels with them."""
    return category(character)[0] in "LM"


def _words(text: str, keeps: Callable[[str], bool], filler: str) -> list[str]:
    """The lower-case words, once every character that is not kept has become the filler."""
    text = folded(text)
    others = {ord(c): filler for c in set(text) if not (keeps(c) or c.isspace())}
    return text.translate(others).split()


def _word_labels(label: str) -> list[str]:
    words = _words(split_value(label)[1], lambda c: _is_letter(c) or c in "'-", "")
    return [f"word: {word}" for word in words]


def _running_text(label: str) -> str:
    return label.removeprefix(_TEXT).replace("\\n", " ")


@operator("read-text", on="seq", reserved=True)
def read_text(value: Value) -> list[Kets]:
    """Make a sequence of the words in each label's value, in lower case and without punctuation.

    sa: read-text |text: Rain, rain!>
    |word: rain> . |word: rain>
    """
    return [{word: 1.0} for label, _ in each_ket(value) for word in _word_labels(label)]


@operator("read", on="ket")
def read(label: str, coefficient: float) -> Kets | None:
    """Add up the words of a `|text: ...>`, in lower case and without punctuation.

    sa: read |text: Rain, rain, go away>
    2|word: rain> + |word: go> + |word: away>
    """
    if split_value(label)[0] != _TEXT:
        return None
    return tally(_word_labels(label))


@operator("spell", on="ket")
def spell(label: str, coefficient: float) -> Kets | None:
    """Add up the letters of a `|word: ...>`.

    sa: spell |word: bee>
    |letter: b> + 2|letter: e>
    """
    kind, word = split_value(label)
    return tally(f"letter: {letter}" for letter in word) if kind == "word: " else None


@operator("one-gram", on="ket")
def one_gram(label: str, coefficient: float) -> Kets:
    """Add up the words of each label, with their case and punctuation.

    sa: one-gram |text: Row, row, row, row>
    |Row,> + 2|row,> + |row>
    """
    return tally(_running_text(label).split())


def _runs(pieces: Sequence[str], glue: str, sizes: Sequence[int], coefficient: float) -> Kets:
    counts = tally(
        glue.join(pieces[at : at + size]) for size in sizes for at in range(len(pieces) - size + 1)
    )
    return {run: count * coefficient for run, count in counts.items()}


@operator("letter-ngrams", on="ket")
def letter_ngrams(label: str, coefficient: float, size: Count, *more: Count) -> Kets:
    """Add up every run of this many characters, for each size. A leading `text: ` is left out.

    sa: letter-ngrams[1, 2] |coco>
    2|c> + 2|o> + 2|co> + |oc>
    """
    return _runs(label.removeprefix(_TEXT), "", (size, *more), coefficient)


@operator("word-ngrams", on="ket")
def word_ngrams(label: str, coefficient: float, size: Count, *more: Count) -> Kets:
    """Add up every run of this many words, in lower case. A leading `text: ` is left out.

    sa: word-ngrams[2] |Far, far away>
    |far far> + |far away>
    """
    words = _words(_running_text(label), lambda c: _is_letter(c) or c.isalnum() or c in "_'", " ")
    return _runs(words, " ", (size, *more), coefficient)


@operator("ngrams", on="ket")
def ngrams(label: str, coefficient: float, separator: Text, size: Count, *more: Count) -> Kets:
    """Add up every run of this many pieces between separators. `""` gives characters.

    sa: ngrams["/", 2] |usr/local/bin>
    |usr/local> + |local/bin>
    """
    return _runs(pieces_of(label, separator), separator, (size, *more), coefficient)


@operator("list-to-words", on="sp", reserved=True)
def list_to_words(kets: Kets) -> Kets:
    """Join the labels with commas and a last `and`.

    sa: list-to-words (|red> + |green> + |blue>)
    |red, green and blue>
    """
    *others, last = kets or ("",)
    return {f"{', '.join(others)} and {last}" if others else last: 1.0}


@operator("words-to-list", on="ket", reserved=True)
def words_to_list(label: str, coefficient: float) -> Kets:
    """Undo `list-to-words`. A label without exactly one ` and ` stays whole.

    sa: words-to-list |red, green and blue>
    |red> + |green> + |blue>
    """
    halves = label.split(" and ")
    items = [*halves[0].split(", "), halves[1]] if len(halves) == 2 else [label]
    return add_up((item, coefficient) for item in items)


@operator("int-coeffs-to-word", on="ket", reserved=True)
def int_coeffs_to_word(machine: Machine, label: str, coefficient: float) -> Kets:
    """Write each coefficient, less its fraction, before the label or its learned `plural`.

    sa: plural |mouse> => |mice>
    sa: int-coeffs-to-word (3|mouse> + |cat> + 0|sheep>)
    |3 mice> + |1 cat> + |no sheep>
    """
    count = int(whole_if_near(coefficient))
    if count != 1:
        label = first_label(machine.apply_to("plural", label, coefficient)) or label
    return {f"{count or 'no'} {label}": 1.0}
