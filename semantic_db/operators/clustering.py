"""Averaging similar rules, and sorting their holders into groups."""

from semantic_db.evaluator.machine import SUPPORTED_OPS, Machine
from semantic_db.evaluator.parameters import Natural, Op, Text
from semantic_db.evaluator.registry import operator
from semantic_db.search.rules import evaluator
from semantic_db.values.clusters import Blend
from semantic_db.values.kets import Kets, flatten
from semantic_db.values.matching import as_factor, as_threshold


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

    clustering = Clustering(machine.context, op, evaluator(machine, op))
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
        clustering = Clustering(machine.context, op, evaluator(machine, op))
        clustering.learn_averages(as_threshold(least), f"{name}: ", dest)
    return {"average categorize": 1.0}
