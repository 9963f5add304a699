"""Reading a sequence by the sequences that are known: what comes next, and what it is made of."""

from functools import cache
from math import inf

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Op, Text
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.search.rules import evaluator
from semantic_db.search.sequences import gapped_matches, possible_causes
from semantic_db.values.explanation import Labels, Pieces, expansions, first_labels
from semantic_db.values.kets import Kets, Value, add_up


@operator("predict", on="seq")
def predict(machine: Machine, pattern: Value, op: Op, length: Count | None = None) -> Kets:
    """Find the input in each holder's `op` sequence, gaps allowed, and give what follows it.

    A match weighs the product of its positions' scores. The best come first, and those that give
    the same ket are added. `length` is the most positions to give.

    sa: days |week> => |mon> . |tue> . |wed> . |thu> . |fri>
    sa: predict[days] (|mon> . |wed>)
    |week: thu . fri>
    sa: predict[days, 1] |tue>
    |week: wed>
    """
    matches = gapped_matches(machine.context, op, pattern, evaluator(machine, op))
    size = sum(min(len(match.sequence) - match.end, length or inf) for match in matches)
    check_size(size, f"without a lower length, as in predict[{op}, 5], the predictions")

    def rest(sequence: Value, start: int) -> str:
        following = sequence[start : length and start + length]
        return " . ".join([label for kets in following for label in kets or ("",)])

    return add_up((f"{m.holder}: {rest(m.sequence, m.end)}", m.total) for m in matches)


@operator("explain", "fast-explain", on="seq")
def explain(machine: Machine, value: Value, op: Op, unused: Text = "") -> list[Kets]:
    """Rewrite a sequence as the fewest holders of `op` whose sequences spell it out.

    A holder's parts may be spelled out in turn, and `#STAR#` among them matches any one label.
    Only the first label of a position counts. The second parameter has no effect.

    sa: spell |at> => |a> . |t>
    sa: spell |cat> => |c> . |at>
    sa: explain[spell] (|c> . |a> . |t> . |x> . |a> . |t>)
    |cat> . |x> . |at>
    """
    context, labels = machine.context, first_labels(value)
    if not labels:
        return []

    @cache
    def parts_of(label: str) -> Labels:
        return first_labels(machine.answer(op, label, 1.0)) if label else ()

    causes = possible_causes(context, op, labels, parts_of)
    plain = set(labels) - {parts[0] for _, _, parts in causes if len(parts) == 1}
    pieces = Pieces()
    for place, cause, parts in causes:
        for expansion in () if cause in plain else expansions(parts, parts_of, len(labels)):
            pieces.add(expansion, cause, place)
    for label in plain:
        is_cause = context.get(op, label) is not None
        pieces.add_plain(label, context.ordinal(label) if is_cause else inf)
    return [{name: 1.0} for name in pieces.fewest(labels)]
