"""Working on the text of labels."""

from hashlib import md5

from semantic_db.evaluator.parameters import Count, Text, Whole
from semantic_db.evaluator.registry import operator
from semantic_db.operators.counting import number_ket
from semantic_db.values.kets import Kets, Value, add_up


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
    if not places:
        return label.upper()
    return "".join(c.upper() if place in places else c for place, c in enumerate(label, 1))


@operator("ket-length", on="ket", reserved=True, asks_empty=True)
def ket_length(label: str, coefficient: float) -> Kets:
    """Count the characters in each label.

    sa: ket-length |otter>
    |number: 5>
    """
    return number_ket(len(label))


@operator("split", on="ket", reserved=True)
def split(label: str, coefficient: float, separator: Text = " ") -> Kets:
    """Add up the pieces of each label, cut at spaces unless told otherwise. `""` gives letters.

    sa: split |to be or not to be>
    2|to> + 2|be> + |or> + |not>
    """
    return add_up(
        (piece, coefficient) for piece in (label.split(separator) if separator else label)
    )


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
