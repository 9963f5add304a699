import pytest

from semantic_db.syntax.version4 import translate
from syntax.trees import read_back, spans, trees, with_short_cuts


@pytest.mark.parametrize("seed", range(4))
def test_a_translated_line_parses_to_the_translated_tree(seed):
    changed = 0
    for written in trees(seed, 400):
        meant = translate(written)
        assert read_back(meant) == meant, written.line.text
        assert spans(read_back(meant)) == spans(meant), written.line.text
        changed += meant is not written
    assert changed > 100


def test_only_what_changes_is_printed_anew():
    rule = translate(
        with_short_cuts("f |a> #=>\n  -- why\n  g  split  2|b>  -- how\n  h |c> => 2|d>")
    )
    assert rule.body.text == '-- why\ng  split[""]  2|b>  -- how\nh |c> => 2|d>'


@pytest.mark.parametrize(("arrow", "meant"), [("=>", ":=>"), (".=>", ":.=>")])
def test_an_empty_literal_rule_becomes_the_tree_that_its_new_line_gives(arrow, meant):
    rule = translate(with_short_cuts(f"f |a> {arrow} |>"))
    assert rule.line.text == f"f |a> {meant} |>"
    assert rule == with_short_cuts(rule.line.text)
