"""Learning by reward which moves to make, and walking by what was learned."""

import re

from semantic_db import progress
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural, Op
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, Value, each_ket, first_label, flatten, ket
from semantic_db.values.numbers import number_in, short_coefficient, write_number

_ARROW = " -> "
_MOVES_PER_EPISODE = 10_000
_Q = "Q"
_SCORE = "norm-Q"


@operator("q-learn", on="sp")
def q_learn(
    machine: Machine, final: Kets, episodes: Natural, rate: float, discount: float, op: Op
) -> Kets:
    """Learn the worth of each move that `op` allows, by random walks to the input's states.

    `reward` gives the number earned on reaching a state. A move from `a` to `b` is the label
    `a -> b`: its worth is learned as `Q`, and as a percentage of the best as `norm-Q`. A walk
    ends after 10,000 moves at most.

    sa: door |hall> => |den>
    sa: door |den> => |yard>
    sa: reward |yard> => |8>
    sa: q-learn[50, 1, 0.5, door] |yard>
    |q-learn>
    sa: norm-Q ket-sort rel-kets[Q]
    |100> + |50>
    """

    def episode(state: str) -> None:
        for _ in range(_MOVES_PER_EPISODE):
            if not (choices := list(flatten(machine.apply_to(op, state)))):
                return
            target = machine.random.choice(choices)
            onward = flatten(machine.apply_to(op, target))
            best = max([0.0, *(_number(machine, _Q, target + _ARROW + x) for x in onward)])
            move = state + _ARROW + target
            earned = _number(machine, "reward", target) + discount * best
            worth = (1 - rate) * _number(machine, _Q, move) + rate * earned
            machine.learn(_Q, move, ket(write_number(worth)))
            if target in final:
                return
            state = target

    check_size(episodes, "the walks of this many episodes")
    starts = list(machine.context.holders(op))
    with progress.task("learning moves", episodes) as task:
        for _ in range(episodes if starts else 0):
            episode(machine.random.choice(starts))
            task.advance()
    _learn_scores(machine)
    return {"q-learn": 1.0}


def _learn_scores(machine: Machine) -> None:
    worths = {move: _number(machine, _Q, move) for move in machine.context.holders(_Q)}
    if (largest := max(worths.values(), default=0.0)) > 0:
        for move, worth in worths.items():
            machine.learn(_SCORE, move, ket(short_coefficient(worth / largest * 100)))


@operator("q-walk", on="seq", reserved=True)
def q_walk(machine: Machine, value: Value) -> list[Kets]:
    """From each ket, keep making the move that `q-learn` scored best, but never to a state twice.

    sa: door |hall> => |cellar> + |den>
    sa: door |den> => |yard>
    sa: reward |yard> => |8>
    sa: q-learn[50, 1, 0.5, door] |yard>
    |q-learn>
    sa: q-walk |hall>
    |hall> . |den> . |yard>
    """
    targets = _targets(machine.context)

    def best_move(state: str) -> str | None:
        scores = {x: _number(machine, _SCORE, state + _ARROW + x) for x in targets.get(state, ())}
        return max((x for x in scores if scores[x] > 0), key=scores.__getitem__, default=None)

    positions: list[Kets] = []
    for state, coefficient in each_ket(value):
        visited = {state: coefficient}
        while (target := best_move(state)) and target not in visited:
            visited[state := target] = 1.0
        positions += [{label: c} for label, c in visited.items()]
    return positions


def _targets(context: Context) -> dict[str, list[str]]:
    """Where the scored moves lead from each state, in known order."""

    def build() -> dict[str, list[str]]:
        targets: dict[str, list[str]] = {}
        for move in context.holders(_SCORE):
            # A state's own label may hold an arrow too.
            for arrow in re.finditer(_ARROW, move):
                targets.setdefault(move[: arrow.start()], []).append(move[arrow.end() :])
        return targets

    return context.cached("q-walk", context.version_of(_SCORE), build)


def _number(machine: Machine, op: str, label: str) -> float:
    """The number that `op` gives for a label, or 0."""
    return float(number_in(first_label(machine.apply_to(op, label))) or 0)
