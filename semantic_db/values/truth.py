"""What counts as true. Conditions differ in the spellings that they take, and in nothing else."""

from semantic_db.values.kets import Value

TRUE_LABELS = ("yes", "true")
_FALSE_LABELS = ("no", "false")


def is_yes(label: str, coefficient: float) -> bool:
    """The strict test, of blocks and symbols: exactly `yes`, and above 0."""
    return label == "yes" and coefficient > 0


def is_true(label: str, coefficient: float) -> bool:
    """The test of `if(…)`: `yes` or `true` in any case, and above 0."""
    return coefficient > 0 and label.lower() in TRUE_LABELS


def is_false(label: str, coefficient: float) -> bool:
    """`no` or `false`, or a yes that has no weight. Other labels are neither true nor false."""
    word = label.lower()
    return word in _FALSE_LABELS or (word in TRUE_LABELS and coefficient <= 0)


def holds(condition: Value) -> bool:
    """Whether a block takes it as true: the first ket of its first position is a yes."""
    if condition:
        for label in condition[0]:
            # `is_yes` written out, since every round of a loop comes here.
            return label == "yes" and condition[0][label] > 0
    return False
