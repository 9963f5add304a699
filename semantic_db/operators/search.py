"""Searching an operator's rules for those most like a pattern."""

from math import inf, nextafter

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Op, Text
from semantic_db.evaluator.registry import operator
from semantic_db.search import Finder
from semantic_db.search.method import default_direction
from semantic_db.search.ranking import at_least, longest_rule, without
from semantic_db.search.rules import search
from semantic_db.values.kets import Kets, Value, add_up, scale_kets
from semantic_db.values.matching import as_threshold
from semantic_db.values.ordering import merged_ranking
from semantic_db.values.similarity import ranking, tidy_score


def above(ranked: Kets, threshold: float) -> Kets:
    """The start of a ranking, as far as its scores are above a threshold."""
    return at_least(ranked, nextafter(tidy_score(threshold), inf)) if threshold > 0 else ranked


@operator("similar-input", on="seq")
def similar_input(
    machine: Machine, pattern: Value, op: Op, threshold: float = 0, *, top: int | None
) -> Kets:
    """Rank the holders of `op` by how like the input their rules are.

    With a threshold, only those that score above it are given.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: similar-input[likes] (|tea> + |jam>)
    |Ada> + 0.333|Bo>
    """
    return above(search(machine, op, pattern, top), threshold)


@operator("self-similar", on="sp")
def self_similar(
    machine: Machine, kets: Kets, op: Op, searched: Op | None = None, *, top: int | None
) -> Kets:
    """Rank the holders of `op`, or of a second operator, by how like a ket's `op` rule theirs is.

    The scores for several kets are added up, and the best comes first.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: self-similar[likes] |Bo>
    |Bo> + 0.333|Ada>
    """
    return _like_each(machine, kets, op, searched, top, leave_out_self=False)


@operator("similar", on="sp")
def similar(
    machine: Machine, kets: Kets, op: Op, searched: Op | None = None, *, top: int | None
) -> Kets:
    """The same as `self-similar`, with each ket left out of its own answer.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: similar[likes] |Bo>
    0.333|Ada>
    """
    return _like_each(machine, kets, op, searched, top, leave_out_self=True)


def _like_each(
    machine: Machine,
    kets: Kets,
    op: str,
    searched: str | None,
    top: int | None,
    leave_out_self: bool,
) -> Kets:
    # Several rankings are added up, and then any ket of any of them may count.
    top = top if len(kets) == 1 else None

    def rank(label: str, coefficient: float) -> Kets:
        pattern = machine.apply_to(op, label, coefficient)
        wanted = top and top + leave_out_self
        found = search(machine, op if searched is None else searched, pattern, wanted)
        return without(found, label, top) if leave_out_self else found

    return merged_ranking(kets, rank)


@operator("active-buffer", on="seq")
def active_buffer(
    machine: Machine, value: Value, width: Count, least: float, op: Op = ""
) -> list[Kets]:
    """At each position, the holders of `op` whose rules are like what starts there.

    Runs of up to `width` positions are tried. A holder is given with its best score, if that is
    `least` or more.

    sa: spell |at> => |a> . |t>
    sa: spell |cat> => |c> . |a> . |t>
    sa: active-buffer[3, 0.9, spell] (|c> . |a> . |t>)
    |cat> . |at> . |>
    """
    # A run longer than every rule only dilutes the scores of a shorter one.
    width, least = min(width, longest_rule(machine.context, op)), as_threshold(least)
    positions: list[Kets] = []
    for start in range(len(value)):
        best: dict[str, float] = {}
        for end in range(start + 1, min(start + width, len(value)) + 1):
            for holder, score in at_least(search(machine, op, value[start:end]), least).items():
                best[holder] = max(score, best.get(holder, 0.0))
        positions.append(best)
    return positions


@operator("like", on="sp")
def like(
    machine: Machine,
    kets: Kets,
    op: Op,
    measure: Text | None = None,
    weight: Text | None = None,
    direction: Text | None = None,
    *,
    top: int | None,
) -> Kets:
    """Rank the names most like a ket, reading `op` as links, as `sdb similar` does.

    The measure is `cosine` (the default), `simm`, `jaccard` or `bhattacharyya`; the weight `idf`
    (the default), `none` or `ppmi`; the direction `both` (the default), `in` or `out`. `wikivec`
    rules are compared as they are, by `simm`. The scores for several kets are added up, each
    multiplied by its ket's coefficient.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: like[likes] |Bo>
    |Bo> + 0.208|Ada>
    sa: like[likes, jaccard, none, in] |jam>
    |jam> + 0.5|tea>
    """
    finder = Finder(machine, (op,), measure, weight, direction or default_direction(op))
    if len(kets) == 1 and min(kets.values()) > 0:
        ((label, coefficient),) = kets.items()
        return scale_kets(finder.ranking(label, top), coefficient)
    total = add_up(
        (name, coefficient * score)
        for label, coefficient in kets.items()
        for name, score in finder.ranking(label).items()
    )
    return ranking({name: round(score, 12) for name, score in total.items()}, top)


@operator("why", on="sp")
def why(
    machine: Machine,
    kets: Kets,
    op: Op,
    measure: Text | None = None,
    weight: Text | None = None,
    direction: Text | None = None,
) -> Kets:
    """What two kets share, largest first. The coefficients add up to their score under `like`.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: why[likes] (|Bo> + |Ada>)
    0.208|tea>
    """
    if len(kets) != 2:
        raise EvaluationError(f"why[...] compares two kets, as in why[{op}] (|a> + |b>)")
    finder = Finder(machine, (op,), measure, weight, direction or default_direction(op))
    return finder.reasons(*kets)
