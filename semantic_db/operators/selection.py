"""Keeping some kets or positions: by place, by coefficient or at random."""

from heapq import nlargest

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural, Whole
from semantic_db.evaluator.registry import function, operator
from semantic_db.values.kets import Kets, Value, first_label, positive, slice_kets
from semantic_db.values.numbers import read_number
from semantic_db.values.rounding import just_above, just_below


def bounds(first: int, last: int, length: int) -> tuple[int, int]:
    """The slice for places that count from 1, or back from -1 at the end."""
    start = first - 1 if first >= 0 else length + first
    stop = last if last >= 0 else length + last + 1
    return max(start, 0), max(stop, 0)


@operator("select", on="sp", needs_first=lambda first, last: last if first >= 0 < last else None)
def select(kets: Kets, first: Whole, last: Whole) -> Kets:
    """Keep the kets from one place to another. The first is 1 and the last is -1.

    sa: select[2,-1] (|gold> + |silver> + |bronze>)
    |silver> + |bronze>
    """
    return slice_kets(kets, *bounds(first, last, len(kets)))


@operator("sselect", on="seq")
def sselect(value: Value, first: Whole, last: Whole) -> Value:
    """Keep the positions from one place to another. The first is 1 and the last is -1.

    sa: sselect[2,-1] (|do> . |re> . |mi>)
    |re> . |mi>
    """
    return value[slice(*bounds(first, last, len(value)))]


@operator("drop", on="sp", reserved=True)
def drop(kets: Kets) -> Kets:
    """Keep the kets whose coefficient is above 0.

    sa: drop (2|tea> + 0|jam> - |rice>)
    2|tea>
    """
    return positive(kets)


@operator("sdrop", on="seq", reserved=True)
def sdrop(value: Value) -> list[Kets]:
    """Keep the kets whose coefficient is above 0, and remove the positions left empty.

    sa: sdrop (|do> . 0|re> . |> . |mi>)
    |do> . |mi>
    """
    return list(filter(None, map(positive, value)))


@operator("drop-below", on="sp")
def drop_below(kets: Kets, least: float) -> Kets:
    """Keep the kets whose coefficient is at least a threshold.

    sa: drop-below[2] (|tea> + 2|jam> + 3|rice>)
    2|jam> + 3|rice>
    """
    least = just_below(least)
    return {label: c for label, c in kets.items() if c >= least}


@operator("drop-above", on="sp")
def drop_above(kets: Kets, most: float) -> Kets:
    """Keep the kets whose coefficient is at most a threshold.

    sa: drop-above[2] (|tea> + 2|jam> + 3|rice>)
    |tea> + 2|jam>
    """
    most = just_above(most)
    return {label: c for label, c in kets.items() if c <= most}


@operator("top", on="sp")
def top(kets: Kets, count: Natural) -> Kets:
    """Keep so many of the kets with the largest coefficients, and any that tie. It does not sort.

    sa: top[2] (2|tea> + |jam> + 5|rice> + 2|figs>)
    2|tea> + 5|rice> + 2|figs>
    """
    largest = nlargest(count, kets.values())
    return drop_below(kets, largest[-1]) if largest else {}


@operator("pick", on="sp")
def pick(machine: Machine, kets: Kets, count: Natural) -> Kets:
    """Choose so many different kets at random, in random order; all of them if there are fewer.

    sa: how-many pick[2] (|tea> + |jam> + |rice>)
    |number: 2>
    """
    return dict(machine.random.sample(list(kets.items()), min(count, len(kets))))


@function("pick")
def pick_computed(machine: Machine, count: Value, *, given: Value) -> list[Kets]:
    """The same as `pick[count]`, with the count given as a ket.

    sa: how-many pick(|1> ++ |1>) (|tea> + |jam> + |rice>)
    |number: 2>
    """
    label = first_label(count)
    number = read_number(label)
    if number is None or number < 0 or number % 1:
        raise EvaluationError(f"pick(...) needs a whole number, 0 or more, not |{label}>")
    return [pick(machine, kets, int(number)) for kets in given]


@operator("pick-elt", "pick-an-element-from", on="sp", reserved=True)
def pick_elt(machine: Machine, kets: Kets) -> Kets:
    """Choose one ket at random. All are equally likely, whatever their coefficients.

    sa: how-many pick-elt (|heads> + |tails>)
    |number: 1>
    """
    if not kets:
        return kets
    place = machine.random.randrange(len(kets))
    return slice_kets(kets, place, place + 1)


@operator("weighted-pick-elt", on="sp", reserved=True)
def weighted_pick_elt(machine: Machine, kets: Kets) -> Kets:
    """Choose one ket at random, in proportion to its coefficient, which must be above 0.

    sa: weighted-pick-elt (0|heads> + 3|tails> - |edge>)
    3|tails>
    """
    if not (candidates := positive(kets)):
        return candidates
    # Scaled down, so that the total of the weights cannot overflow.
    largest = max(candidates.values())
    weights = [coefficient / largest for coefficient in candidates.values()]
    return dict(machine.random.choices(list(candidates.items()), weights))


@operator("spick-elt", on="seq", reserved=True)
def spick_elt(machine: Machine, value: Value) -> Kets:
    """Choose one position at random.

    sa: show-many spick-elt (|do> . |re> . |mi>)
    |number: 1>
    """
    return machine.random.choice(value) if value else {}
