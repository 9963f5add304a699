"""The share of analogies whose first answer is right, for every ordered pair of a relation's rows.

The formula was chosen on the first, third, fifth, … capital, and on the other relations.
"""

from collections import defaultdict
from itertools import permutations
from pathlib import Path
from statistics import mean

from benchmarks import wikispeedia
from benchmarks.report import AtLeast, Row

Pairs = list[tuple[str, str]]

TARGET = 0.58


def other_relations() -> dict[str, Pairs]:
    relations = defaultdict(list)
    lines = Path(__file__).with_name("relations.tsv").read_text(encoding="utf-8").splitlines()
    for relation, name, other in map(str.split, lines[1:]):
        relations[relation].append((name, other))
    return relations


def measure(data_folder: Path) -> list[Row]:
    lines = (data_folder / "judgements" / "capitals.tsv").read_text(encoding="utf-8").splitlines()
    capitals = [(country, city) for country, city in map(str.split, lines[1:])]
    db, vectors = wikispeedia.linked_pages(data_folder), wikispeedia.vectors_from_walks(data_folder)

    def row(what: str, pairs: Pairs, target: float | None = None) -> Row:
        every = ((*first, *second) for first, second in permutations(pairs, 2))
        questions = [each for each in every if each[3] not in each[:3]]
        ours = mean(db.analogy(a, b, c, top=1)[0].name == d for a, b, c, d in questions)
        theirs = mean(vectors.most_similar([b, c], [a], 1)[0][0] == d for a, b, c, d in questions)
        return AtLeast(what, ours, "gensim on walks", theirs, target, "{:.1%}".format)

    return [
        row("analogies of countries and capitals: first answer", capitals, TARGET),
        row("the same, on the held-out half", capitals[1::2]),
        row("the same, from capitals to countries", [pair[::-1] for pair in capitals]),
        *(row(f"the same, by {name}", pairs) for name, pairs in other_relations().items()),
    ]
