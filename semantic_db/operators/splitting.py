"""Cutting labels into pieces, and joining them."""

from collections.abc import Sequence

from semantic_db.evaluator.parameters import Text
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value, add_up


def pieces_of(text: str, separator: str) -> Sequence[str]:
    """The characters, if the separator is empty."""
    return text.split(separator) if separator else text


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
    return [{piece: c} for label, c in kets.items() for piece in pieces_of(label, separator)]


@operator("smerge", on="seq", reserved=True)
def smerge(value: Value, separator: Text = "") -> Kets:
    """Join every label into one, with a separator between. `"\\n"` means a line break.

    sa: smerge[", "] (|red> . |green>)
    |red, green>
    """
    glue = "\n" if separator == "\\n" else separator
    return {glue.join(label for kets in value for label in kets or ("",)): 1.0}


@operator("merge-labels", on="sp")
def merge_labels(kets: Kets) -> Kets:
    """Join the labels of a superposition, with nothing between.

    sa: merge-labels (|sun> + |hat>)
    |sunhat>
    """
    return {"".join(kets): 1.0}
