"""The relatives of `similar-input`: searching by other scores, or for equal rules."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural, Op, Whole
from semantic_db.evaluator.registry import operator
from semantic_db.operators.search import above
from semantic_db.operators.selection import select
from semantic_db.search.matching import equal_holders, rank_loosely, rank_strictly
from semantic_db.search.rules import evaluator
from semantic_db.values.kets import Kets, Value


@operator("natural-similar-input", on="seq")
def natural_similar_input(
    machine: Machine, pattern: Value, op: Op, threshold: float = 0, *, top: int | None
) -> Kets:
    """The same as `similar-input`, with the score of `natural-simm`.

    sa: load-of |van> => 4|box>
    sa: load-of |cart> => |box> + |sack>
    sa: natural-similar-input[load-of] |box>
    |van> + 0.5|cart>
    """
    ranked = rank_loosely(
        machine.context, op, pattern, evaluator(machine, op), is_scaled=True, top=top
    )
    return above(ranked, threshold)


@operator("unscaled-similar-input", on="seq")
def unscaled_similar_input(
    machine: Machine, pattern: Value, op: Op, threshold: float = 0, *, top: int | None
) -> Kets:
    """The same as `similar-input`, with the score of `unscaled-simm`.

    sa: likes |Ada> => 2|tea> + 2|jam>
    sa: unscaled-similar-input[likes] (|tea> + |jam>)
    0.5|Ada>
    """
    ranked = rank_loosely(
        machine.context, op, pattern, evaluator(machine, op), is_scaled=False, top=top
    )
    return above(ranked, threshold)


@operator("strict-similar-input", on="seq")
def strict_similar_input(
    machine: Machine, pattern: Value, op: Op, count: Natural | None = None, *, top: int | None
) -> Kets:
    """Rank the holders of `op` whose rules are as long as the input: all, or the best so many.

    sa: letters |bed> => ssplit |bed>
    sa: letters |beds> => ssplit |beds>
    sa: strict-similar-input[letters] ssplit |bad>
    0.667|bed>
    """
    if count == 0:
        return {}
    return rank_strictly(machine.context, op, pattern, evaluator(machine, op), count or top)


@operator("strict-similar-input", on="seq")
def strict_similar_between(
    machine: Machine, pattern: Value, op: Op, first: Whole, last: Whole
) -> Kets:
    """Give that ranking from one place to another, as `select` does.

    sa: letters |bad> => ssplit |bad>
    sa: letters |bed> => ssplit |bed>
    sa: strict-similar-input[letters, 2, -1] ssplit |bad>
    0.667|bed>
    """
    top = last if first >= 0 < last else None
    return select(strict_similar_input(machine, pattern, op, top=top), first, last)


@operator("equal-input", on="seq")
def equal_input(machine: Machine, value: Value, op: Op) -> Kets:
    """List the holders of `op` whose rules equal the input, as `==` sees it.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea>
    sa: equal-input[likes] (|jam> + |tea>)
    |Ada>
    """
    return equal_holders(machine.context, op, value, evaluator(machine, op), stars=False)


@operator("star-equal-input", on="seq")
def star_equal_input(machine: Machine, value: Value, op: Op) -> Kets:
    """The same as `equal-input`, but `|*>` in a rule matches any one position.

    sa: shape |greeting> => |hello> . |*>
    sa: star-equal-input[shape] (|hello> . |Ada>)
    |greeting>
    """
    return equal_holders(machine.context, op, value, evaluator(machine, op), stars=True)
