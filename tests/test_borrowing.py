import pytest

from semantic_db.store.rule_text import EXACT, context_lines
from transcript import Transcript

KNOWLEDGE = """
|context> => |atlas>
n |a> => |1>
kept |*> !=> |_self> _ |s>
hide {n |a>} #=> n |a>
bound |*> #=> hide(|>)
busy |*> #=>
    n |a> +=> |2>
    new |b> => |3>
    |context> => |diary>
    day |c> => |4>
    |context> => |third>
    |done>
faulty |*> #=> no-such[1] busy |_self>
|context> => |diary>
day |c> => |0>
"""


def state(knowledge):
    contexts = knowledge.contexts.values()
    return knowledge.current, [(x.is_saved, list(context_lines(x, EXACT))) for x in contexts]


@pytest.mark.parametrize(
    ("op", "printed"),
    [("n", ["|1>"]), ("kept", ["|as>"]), ("bound", ["|>"]), ("busy", ["|done>"]), ("faulty", [])],
)
def test_borrowing_leaves_no_trace(op, printed, folder):
    transcript = Transcript()
    transcript.db.run(KNOWLEDGE)
    knowledge = transcript.db.session.machine.knowledge
    transcript.db.save("all.sw", multi=True)
    saved = state(knowledge)
    answer, errors = transcript.enter(f"borrow-from-context[atlas, {op}] |a>")
    assert (answer, bool(errors)) == (printed, not printed)
    assert state(knowledge) == saved

    transcript.enter("day |c> => |5>")
    transcript.enter(f"borrow-from-context[atlas, {op}] |a>")
    transcript.enter("undo")
    assert state(knowledge) == saved
