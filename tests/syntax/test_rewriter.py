import pytest

from semantic_db import SemanticDB
from semantic_db.errors import Line
from semantic_db.syntax import tree
from semantic_db.syntax.parser import parse_expression
from semantic_db.syntax.rewriter import fill_in, rewrite
from semantic_db.values.printing import show_exact
from syntax.trees import parsed, read_back, spans, trees


def renamed(node):
    return tree.Ket("x>y") if node == tree.Ket("a") else node


@pytest.mark.parametrize("seed", range(3))
def test_the_text_parses_to_the_rewritten_tree(seed):
    changed = 0
    for written in trees(seed, 300):
        new = rewrite(written, renamed)
        assert new == tree.rewrite(written, renamed) == read_back(new), written.line.text
        assert spans(new) == spans(read_back(new)), written.line.text
        changed += new is not written
    assert changed > 50


@pytest.mark.parametrize("value", [(), ({"a": -2.0, "b|": 1.0},), ({}, {"c": 0.5})])
def test_a_filled_in_body_reads_back_with_the_values_in_brackets(value):
    def as_self(node):
        return tree.SelfKet("__self") if isinstance(node, tree.Ket) and node.label < "d" else node

    def as_read(node):
        is_filled = isinstance(node, tree.Literal)
        return parse_expression(Line("", 0, show_exact(node.value))) if is_filled else node

    rules = [each for each in trees(7, 400) if isinstance(each, tree.Store)]
    bodies = [rewrite(rule.body, as_self) for rule in rules if "for(" not in rule.body.text]
    assert sum("__self" in tree.selves_in(body) for body in bodies) > 30
    for body in bodies:
        filled = fill_in(body, {"__self": value})
        assert "__self" not in tree.selves_in(filled)
        text = filled.text.replace("\n", "\n  ")
        assert parsed(f"$\n  {text}").body == tree.rewrite(filled, as_read), body.text
        for node, line in tree.walk_with_lines(filled):
            if isinstance(node, tree.Literal):
                assert line.text[slice(*node.span)] == show_exact(value)


def test_rename_keeps_comments_and_layout():
    body = """
    -- about |old>
    g |old>  =>  1/3|old>+|b>
    for(  x|old> in  p["|old>"] |old>):  -- |old>

        h {y |old>} #=>   |old>
    end:"""
    db = SemanticDB()
    db.run(f"f |a> #=>{body}")
    for old, new in [("old", "a longer one"), ("a longer one", "n")]:
        db.run(f"rename(|{old}>, |{new}>)")
    assert db._machine.context.get("f", "a").body.text.split("\n") == [
        "-- about |old>",
        "g |n>  =>  1/3|n>+|b>",
        'for(  x|n> in  p["|old>"] |n>):  -- |old>',
        "    h {y |n>} #=>   |n>",
        "end:",
    ]
