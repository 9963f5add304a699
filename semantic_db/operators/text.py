"""Labels as text: their categories, characters, words and n-grams, and editing them."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate
from typing import Annotated
from unicodedata import category

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import PLAIN_KINDS, Count, Kind, Text, Whole
from semantic_db.evaluator.registry import function, lift, operator
from semantic_db.syntax.tree import Parameter
from semantic_db.values.kets import (
    Kets,
    Value,
    add_up,
    each_ket,
    first_label,
    flatten,
    number_ket,
    tally,
)
from semantic_db.values.labels import SEPARATOR, hashed, pieces_of, split_value
from semantic_db.values.numbers import whole_if_near
from semantic_db.values.sizes import check_extent, check_label, checked_labels, checked_positions
from semantic_db.values.words import folded

_TEXT = "text: "
_GAP = re.compile(r"\{([0-9]+)\}")


@operator("extract-category", on="label", reserved=True)
def extract_category(label: str) -> str:
    """Remove the last part of each label that has more than one.

    sa: extract-category |animal: bird: jay>
    |animal: bird>
    """
    return label.rsplit(SEPARATOR, 1)[0]


@operator("extract-value", on="label", reserved=True)
def extract_value(label: str) -> str:
    """Keep the last part of each label.

    sa: extract-value |animal: bird: jay>
    |jay>
    """
    return split_value(label)[1]


@operator("find-leading-category", on="label", reserved=True, aliases=["extract-head"])
def find_leading_category(label: str) -> str:
    """Keep the first part of each label.

    sa: find-leading-category |animal: bird: jay>
    |animal>
    """
    return label.partition(SEPARATOR)[0]


@operator("remove-leading-category", on="label", reserved=True, aliases=["extract-headless"])
def remove_leading_category(label: str) -> str:
    """Remove the first part of each label that has more than one.

    sa: remove-leading-category |animal: bird: jay>
    |bird: jay>
    """
    return label.split(SEPARATOR, 1)[-1]


@operator("extract-tail", on="label")
def extract_tail(label: str) -> str:
    """Keep what follows the first part of each label. A label of one part gives nothing.

    sa: extract-tail (|animal: bird: jay> + |stone>)
    |bird: jay>
    """
    return label.partition(SEPARATOR)[2]


@operator("expand-hierarchy", on="ket", reserved=True)
def expand_hierarchy(label: str, coefficient: float) -> Kets:
    """Give each category that a label is in, widest first, and then the label.

    sa: expand-hierarchy |animal: bird: jay>
    |animal> + |animal: bird> + |animal: bird: jay>
    """
    levels = accumulate(label.split(SEPARATOR), lambda wider, part: wider + SEPARATOR + part)
    return dict.fromkeys(checked_labels(levels), coefficient)


@operator("category-depth", on="ket", reserved=True, aliases=["cat-depth"], asks_empty=True)
def category_depth(label: str, coefficient: float) -> Kets:
    """Count the parts of each label.

    sa: category-depth |animal: bird: jay>
    |number: 3>
    """
    return number_ket(label.count(SEPARATOR) + 1 if label else 0)


@operator("split", on="ket", reserved=True)
def split(label: str, coefficient: float, separator: Text = " ") -> Kets:
    """Add up the pieces of each label, cut at spaces unless told otherwise. `""` gives letters.

    sa: split |to be or not to be>
    2|to> + 2|be> + |or> + |not>
    """
    return add_up((piece, coefficient) for piece in pieces_of(label, separator))


@operator("ssplit", on="sp", reserved=True)
def ssplit(kets: Kets, separator: Text = "") -> list[Kets]:
    """Make a sequence of the characters of each label, or of its pieces between separators.

    sa: ssplit |bee>
    |b> . |e> . |e>
    sa: ssplit[" "] |to be>
    |to> . |be>
    """
    check_extent(sum(x.count(separator) + 1 if separator else len(x) for x in kets))
    return [{piece: c} for label, c in kets.items() for piece in pieces_of(label, separator)]


@operator("smerge", on="seq", reserved=True)
def smerge(value: Value, separator: Text = "") -> Kets:
    """Join every label into one, with a separator between. `"\\n"` means a line break.

    sa: smerge[", "] (|red> . |green>)
    |red, green>
    """
    glue = "\n" if separator == "\\n" else separator
    return {_joined(glue, [label for kets in value for label in kets or ("",)]): 1.0}


@operator("merge-labels", on="sp")
def merge_labels(kets: Kets) -> Kets:
    """Join the labels of a superposition, with nothing between.

    sa: merge-labels (|sun> + |hat>)
    |sunhat>
    """
    return {_joined("", kets): 1.0}


def _joined(glue: str, labels: Collection[str]) -> str:
    check_label(sum(map(len, labels), len(glue) * (len(labels) - 1)))
    return glue.join(labels)


@operator("hash", "ket-hash", on="label")
def hash_(label: str, digits: Count) -> str:
    """Replace each label by the last digits of its MD5 digest. Labels that collide add up.

    sa: hash[6] |WP: Adelaide>
    |d96f29>
    """
    return hashed(label, digits)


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

    return lift(places, "ket")(given)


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
    if len(new) > 1:
        check_label(len(label) + sum(map(label.count, set(characters))) * (len(new) - 1))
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

    def filled(label: str) -> str:
        check_label(sum(len(fill(gap)) for gap in _GAP.finditer(label)))
        return _GAP.sub(fill, label)

    return checked_positions({filled(label): c} for label, c in kets.items())


@function("string-replace", reserved=True)
def string_replace(old: Value, new: Value, *, given: Value) -> list[Kets]:
    """Replace each label of `old` in turn by that of `new`, wherever it occurs in the input.

    sa: string-replace(|cat> + |dog>, |pet>) |my cat and your dog>
    |my pet and your pet>
    """
    targets, replacement = list(flatten(old)), first_label(new)

    def replaced(label: str) -> str:
        for target in targets:
            if (growth := len(replacement) - len(target)) > 0:
                check_label(len(label) + label.count(target) * growth)
            label = label.replace(target, replacement)
        return label

    return checked_positions(
        add_up(zip(checked_labels(map(replaced, kets)), kets.values(), strict=True))
        for kets in given
    )


@function("rewrite", aliases=["rename-kets"])
def rewrite(value: Value, old: Value, new: Value) -> list[Kets]:
    """Do `string-replace(old, new)` on the first argument.

    sa: rewrite(|colour>, |our>, |or>)
    |color>
    """
    return string_replace(old, new, given=value)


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
    return checked_positions({x: 1.0} for label, _ in each_ket(value) for x in _word_labels(label))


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
    # Runs that differ are all kept, and there may be as many as there are pieces.
    length = sum(map(len, pieces)) / max(len(pieces), 1) + len(glue)
    check_extent(characters=int(sum(max(len(pieces) - n + 1, 0) * n * length for n in sizes)))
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
