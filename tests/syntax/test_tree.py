from dataclasses import replace

from semantic_db.syntax import tree
from semantic_db.syntax.printer import unparse
from semantic_db.syntax.version4 import translate
from syntax.trees import parsed, printed, trees


def test_rewriting_reaches_every_node_and_leaves_the_original():
    def names(node):
        return sorted(each.name for each in tree.walk(node) if isinstance(each, tree.Name))

    def rename(node):
        return replace(node, name="z") if node == tree.Name("n-1") else node

    renamed = 0
    for node in trees(9, 200):
        before = names(node)
        assert tree.rewrite(node, lambda each: each) == node
        changed = tree.rewrite(node, rename)
        assert names(changed) == sorted("z" if name == "n-1" else name for name in before)
        assert names(node) == before
        assert parsed(printed(changed)) == changed
        renamed += changed != node
    assert renamed > 20


def test_positions_are_left_out_of_comparisons():
    one, other = parsed("f  (g |a>+|b>)"), parsed("  f (g|a> + |b>)  -- why")
    assert one == other != parsed("f (g |a> + |c>)")
    assert hash(one) == hash(other)


def test_the_deepest_tree_can_be_compared_printed_and_rewritten():
    deep = parsed("h(" * 240 + "split |a>" + ")" * 240)
    assert deep == parsed(unparse(deep)) != translate(deep)
    assert repr(deep).count("Call") == 240
