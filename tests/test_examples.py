"""The teaching files in sw-examples give the answers that their comments promise."""

from pathlib import Path

import pytest

from transcript import Transcript

EXAMPLES = Path(__file__).parents[1] / "sw-examples"
# The last lines that each prints, leaving out the borders and rows of tables and matrices.
ANSWERS = {
    "checks": ["|>"] * 7,
    "family": ["|Maud> + |Cyril>", "|Hugh>", "|table>"],
    "functions": [
        "|plum tart>",
        "|plum tart> + |plum jam> + |pear tart> + |pear jam>",
        "2|tea> + |plum tart>",
        "3|tea> + |plum tart>",
        "|yes>",
        "|Welcome back, Nell>",
    ],
    "if-then": [
        "0.667|node: 1: 1> + 0.333|node: 2: 2>",
        "0.667|robin> + 0.333|blackbird>",
        "|blackbird>",
        "|>",
    ],
    "inheritance": [
        "|swimming> . |flying> . |walking>",
        "|feathers>",
        "|penguin> + |bird> + |animal>",
    ],
    "journeys": [
        "|Ashby> + 2|Dunmouth> + |Elm>",
        "|op: bus> . |op: train> . |op: ferry>",
        "|Ashby> . |Brook> . |Dunmouth> . |Far Isle>",
    ],
    "plurals": [
        "|hens> + |geese> + |sheep> + |trout>",
        "3|hens> + 2|geese>",
        "|hens, geese and pigs>",
    ],
    "programs": ["|111>", "|6: 8 steps> . |7: 16 steps> . |8: 3 steps>", "|>"],
    "recursion": [
        "|15511210043330985984000000>",
        "|354224848179261915075>",
        "|1> . |1> . |2> . |3> . |5> . |8> . |13> . |21>",
    ],
    "sequences": [
        "|Lighthouse> . |Island> . |Mill> . |Harbour>",
        "|Mill> . |Island>",
        "|> . |wheel> + |bakery> . |> . |seals>",
        "|desserts>",
        "0.75|simm>",
    ],
    "shopping": [
        "2|bread> + 2|milk> + 6|egg> + |saffron>",
        "10.5|euro>",
        "|saffron>",
        "2|bread> + 2|egg> + |saffron>",
    ],
    "weather": [
        "0.56|sun> + 0.44|rain>",
        "0.667|sun> + 0.333|rain>",
        "|matrix>",
        "0.6|sun> + 0.4|rain>",
    ],
}


@pytest.mark.parametrize(("name", "expected"), ANSWERS.items(), ids=ANSWERS)
def test_an_example_gives_its_answers(name, expected):
    transcript = Transcript()
    transcript.db.load(EXAMPLES / f"{name}.sw", echo=True)
    answers = [line for line in transcript.output.printed if line.endswith(">")]
    assert answers[-len(expected) :] == expected
    assert not transcript.output.messages
