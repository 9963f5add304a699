import pytest

from semantic_db.syntax.printer import unparse
from syntax.trees import parsed, printed, trees


@pytest.mark.parametrize("seed", range(4))
def test_a_printed_tree_parses_to_itself(seed):
    for node in trees(seed, 300):
        assert parsed(printed(node)) == node, node.line.text


@pytest.mark.parametrize("text", ["f(range(|1>, |3>)) => |a>", "f(p[1] + g) . |a> #=> |b>"])
def test_a_subject_written_as_an_argument_prints_as_one(text):
    assert unparse(parsed(text)) == text
