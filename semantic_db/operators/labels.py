"""The parts of a label such as `animal: bird: jay`, and cutting and joining labels."""

from itertools import accumulate

from semantic_db.evaluator.parameters import Text
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value, add_up, number_ket
from semantic_db.values.labels import SEPARATOR, pieces_of, split_value, without_first_category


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
    return without_first_category(label)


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
    return dict.fromkeys(levels, coefficient)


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
