"""Searching what is known: for the rules most like a pattern, and for the name that was meant."""

from math import fsum, inf, nextafter

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, CountOrStar, Natural, Op, Text, Whole
from semantic_db.evaluator.registry import operator
from semantic_db.evaluator.runtime import SUPPORTED_OPS
from semantic_db.limits import check_size
from semantic_db.operators.selection import select
from semantic_db.search.ranking import (
    at_least,
    equal_holders,
    longest_rule,
    rank_topics,
    search,
    without,
)
from semantic_db.search.sequences import explanation, gapped_matches
from semantic_db.values.kets import (
    Kets,
    Value,
    add_up,
    flatten,
    heaviest_first,
    merged_ranking,
)
from semantic_db.values.similarity import Blend, as_factor, as_threshold, tidy_score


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
    return above(search(machine, op, pattern, top, "natural"), threshold)


@operator("unscaled-similar-input", on="seq")
def unscaled_similar_input(
    machine: Machine, pattern: Value, op: Op, threshold: float = 0, *, top: int | None
) -> Kets:
    """The same as `similar-input`, with the score of `unscaled-simm`.

    sa: likes |Ada> => 2|tea> + 2|jam>
    sa: unscaled-similar-input[likes] (|tea> + |jam>)
    0.5|Ada>
    """
    return above(search(machine, op, pattern, top, "unscaled"), threshold)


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
    return search(machine, op, pattern, count or top, "strict")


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
    return equal_holders(machine, op, value, stars=False)


@operator("star-equal-input", on="seq")
def star_equal_input(machine: Machine, value: Value, op: Op) -> Kets:
    """The same as `equal-input`, but `|*>` in a rule matches any one position.

    sa: shape |greeting> => |hello> . |*>
    sa: star-equal-input[shape] (|hello> . |Ada>)
    |greeting>
    """
    return equal_holders(machine, op, value, stars=True)


@operator("find-topic", on="sp")
def find_topic(machine: Machine, kets: Kets, op: Op) -> Kets:
    """Rank the holders of `op` by how frequent a label is in their rules, out of 100.

    The score is that of `normed-frequency-class`. The scores for several kets are added up, and
    the best comes first.

    sa: words |cooking> => 8|salt> + 2|boat>
    sa: words |sailing> => 8|boat> + 4|salt>
    sa: find-topic[words] |boat>
    75|sailing> + 25|cooking>
    """
    rankings = rank_topics(machine, op, kets)
    totalled = ((ranking, fsum(ranking.values())) for ranking in rankings)
    shares = add_up((x, c / total) for ranking, total in totalled for x, c in ranking.items())
    return heaviest_first({holder: round(100 * share, 12) for holder, share in shares.items()})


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
    matches = gapped_matches(machine, op, pattern)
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
    return [{name: 1.0} for name in explanation(machine, op, value)]


@operator("simm-add", on="sp")
def simm_add(machine: Machine, kets: Kets, op: Op, power: Natural) -> Kets:
    """Add up the kets' `op` answers, each times a power of its score against the sum so far.

    sa: seen |mon> => |a> + |b>
    sa: seen |tue> => |a> + |c>
    sa: simm-add[seen, 2] (|mon> + |tue>)
    1.25|a> + |b> + 0.25|c>
    """
    answers = (flatten(machine.apply_to(op, *term)) for term in kets.items())
    blend = Blend(next(answers, {}))
    for answer in answers:
        blend.add(answer, as_factor(blend.score(answer)) ** power)
    return blend.kets


@operator("categorize", on="none")
def categorize(machine: Machine, op: Op, least: float, name: Text) -> Kets:
    """Group the holders of `op`, joining any two whose rules score `least` or more.

    The groups are learned as `category-0 |name>`, `category-1 |name>` and so on.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |figs> + |rice>
    sa: likes |Cy> => |tea> + |cake>
    sa: categorize[likes, 0.5, tastes]
    |categorize>
    sa: category-0 |tastes>
    |Ada> + |Cy>
    """
    from semantic_db.search.clusters import Clustering

    clustering = Clustering(machine, op)
    for number, group in enumerate(clustering.groups(as_threshold(least))):
        machine.learn(f"category-{number}", name, (group,))
    return {"categorize": 1.0}


@operator("average-categorize", on="none")
def average_categorize(machine: Machine, op: Op, least: float, name: Text, dest: Op) -> Kets:
    """Merge the rules of `op` into averages, learned as `dest |name: 1>`, `dest |name: 2>`, ...

    Each rule in turn is added to the average most like it, times its score. If that score is 0 or
    below `least`, the rule starts a new average.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |figs> + |rice>
    sa: likes |Cy> => |tea> + |cake>
    sa: average-categorize[likes, 0.5, taste, typical]
    |average categorize>
    sa: typical |taste: 1>
    1.5|tea> + |jam> + 0.5|cake>
    """
    from semantic_db.search.clusters import Clustering

    if dest != SUPPORTED_OPS:
        machine.warn_if_reserved(dest)
        clustering = Clustering(machine, op)
        clustering.learn_averages(as_threshold(least), f"{name}: ", dest)
    return {"average categorize": 1.0}


@operator("guess-ket", on="sp", reserved=True)
def guess_ket(machine: Machine, kets: Kets, count: CountOrStar = 1) -> Kets:
    """Find the known kets whose labels are spelt most like this one. `*` gives all that are near.

    The scores for several kets are added up, and the best comes first.

    sa: born |Charles_Darwin> => |1809>
    sa: guess-ket |charles darwin>
    0.846|Charles_Darwin>
    """
    from semantic_db.search.names import Names

    most = count if isinstance(count, int) else None
    return merged_ranking(kets, lambda label, _: Names.holders(machine.context).guess(label, most))


@operator("guess-operator", on="none")
def guess_operator(machine: Machine, name: Text, count: CountOrStar = 1) -> Kets:
    """Find the learned operators that are spelt most like `name`. `*` gives all that are near.

    sa: height |Fred> => |180>
    sa: guess-operator[hieght]
    0.6|op: height>
    """
    from semantic_db.search.names import guess_among

    operators = [op for op in machine.context.operators() if op]
    found = guess_among(operators, name, count if isinstance(count, int) else None)
    return {f"op: {op}": score for op, score in found.items()}
