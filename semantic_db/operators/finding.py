"""Finding by meaning: like names, documents and words, recommendations and analogies."""

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Count, Op, OpOrStar, Text
from semantic_db.evaluator.registry import operator
from semantic_db.search import Finder, WordFinder
from semantic_db.search.method import (
    Settings,
    choose_method,
    holds_only_word_counts,
    taste_method,
    word_method,
)
from semantic_db.search.recommending import Recommender
from semantic_db.text.messages import listed
from semantic_db.values.kets import Kets, Value, add_up, merged_ranking, scale_kets
from semantic_db.values.similarity import ranking
from semantic_db.values.words import DOCUMENT_WORDS

_THEMES = "themes"


def _finder(
    machine: Machine, op: str, measure: str | None, weight: str | None, direction: str | None
) -> Finder:
    settings = Settings(measure=measure, weight=weight, direction=direction)
    if measure == _THEMES:
        is_count = weight is not None and weight.isdecimal()
        settings["themes"] = int(weight or 0) if is_count else True
        settings |= {"measure": None, "weight": None if is_count else weight}
    return Finder(machine, choose_method(machine.context, _chosen(op), **settings))


def _chosen(op: str) -> list[str]:
    return [] if op == STAR else [op]


def _theme_count(how: str | None, count: int | None) -> int | None:
    if how not in (None, _THEMES):
        raise EvaluationError(f"the only choice here is {_THEMES}, as in [themes] or [themes, 64]")
    return None if how is None else count or True


def _plain(kets: Kets) -> Kets:
    return {str(label): coefficient for label, coefficient in kets.items()}


@operator("like", on="sp")
def like(
    machine: Machine,
    kets: Kets,
    op: OpOrStar,
    measure: Text | None = None,
    weight: Text | None = None,
    direction: Text | None = None,
    *,
    top: int | None,
) -> Kets:
    """Rank the names most like a ket, reading `op` as links, as `sdb similar` does.

    The measure is `cosine` (the default), `simm`, `jaccard`, `bhattacharyya` or `themes`; the
    weight `idf` (the default), `none`, `ppmi` or `tf-idf`, or the number of themes; the direction
    `both` (the default), `in` or `out`. `*` stands for every operator. `wikivec` rules are compared
    as they are, by `simm`. The scores for several kets are added up, each multiplied by its ket's
    coefficient. A label that is both a user and an item means the user, unless the direction is
    `in`.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: like[likes] |Bo>
    |Bo> + 0.208|Ada>
    sa: like[likes, jaccard, none, in] |jam>
    |jam> + 0.5|tea>
    sa: like[likes, themes, 2] |jam>
    |jam> + 0.924|tea>
    """
    finder = _finder(machine, op, measure, weight, direction)
    if len(kets) == 1 and min(kets.values()) > 0:
        ((label, coefficient),) = kets.items()
        return scale_kets(finder.ranking(label, top), coefficient)
    total = add_up(
        (name, coefficient * score)
        for label, coefficient in kets.items()
        for name, score in finder.ranking(label).items()
    )
    return ranking({name: round(score, 12) for name, score in total.items()}, top)


@operator("more-like", on="sp")
def more_like(
    machine: Machine,
    kets: Kets,
    op: OpOrStar,
    measure: Text | None = None,
    weight: Text | None = None,
    direction: Text | None = None,
    *,
    top: int | None,
) -> Kets:
    """Rank the other names by their mean score with some kets. The parameters are those of `like`.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: likes |Cy> => |jam> + |figs>
    sa: more-like[likes] (|Ada> + |Cy>)
    0.337|Bo>
    """
    finder = _finder(machine, op, measure, weight, direction)
    known = [label for label in kets if finder.placed(label) is not None]
    return finder.more_like(finder.on_one_side(known), top) if known else {}


@operator("why", on="sp")
def why(
    machine: Machine,
    kets: Kets,
    op: OpOrStar,
    measure: Text | None = None,
    weight: Text | None = None,
    direction: Text | None = None,
) -> Kets:
    """What two kets share, largest first. The coefficients add up to their score under `like`.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: why[likes] (|Bo> + |Ada>)
    0.208|tea>
    """
    if len(kets) != 2:
        raise EvaluationError(f"why[...] compares two kets, as in why[{op}] (|a> + |b>)")
    return _plain(_finder(machine, op, measure, weight, direction).reasons(*kets))


@operator("analogy", on="seq")
def analogy(
    machine: Machine, names: Value, op: OpOrStar, themes: Count | None = None, *, top: int | None
) -> Kets:
    """Given A, B and C in a sequence, rank the answers to: A is to B as C is to what?

    sa: capital |France> => |Paris>
    sa: capital |Italy> => |Rome>
    sa: is |Paris> => |city>
    sa: is |Rome> => |city>
    sa: is |Lyon> => |city>
    sa: analogy[*] (|France> . |Paris> . |Italy>)
    0.273|Rome> + 0.129|Lyon>
    """
    if len(names) != 3 or any(len(kets) != 1 for kets in names):
        raise EvaluationError(
            f"analogy[...] takes three kets, as in analogy[{op}] (|a> . |b> . |c>)"
        )
    context = machine.context
    if op == STAR and holds_only_word_counts(context):
        finder: Finder = WordFinder(machine, word_method(context, themes or True))
    else:
        finder = Finder(machine, choose_method(context, _chosen(op), themes=themes or True))
    return finder.themed().analogous([finder.resolve(min(kets)) for kets in names], top, None)


@operator("recommend", on="sp")
def recommend(
    machine: Machine, items: Kets, op: Op, themes: Count | None = None, *, top: int | None
) -> Kets:
    """Rank the other items for whoever has these, as `sdb recommend` does.

    `op` leads from users to items, and coefficients are ratings. For a user, apply `op` first.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs>
    sa: likes |Cy> => |tea> + |jam> + |scones>
    sa: recommend[likes] likes |Ada>
    0.17|scones> + 0.088|figs>
    """
    recommender = _recommender(machine, op, themes)
    if items and not any(map(recommender.items().placed, items)):
        raise EvaluationError(f"{listed(list(items))}: not among anybody's items in {op}")
    return next(recommender.rankings([items], top))


@operator("why-recommended", on="seq")
def why_recommended(machine: Machine, value: Value, op: Op, themes: Count | None = None) -> Kets:
    """Given some items and then another, those that speak for it, largest first.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs>
    sa: likes |Cy> => |tea> + |jam> + |scones>
    sa: why-recommended[likes] (likes |Ada> . |scones>)
    0.092|jam> + 0.078|tea>
    """
    if len(value) != 2 or len(value[1]) != 1:
        example = f"why-recommended[{op}] ({op} |user> . |item>)"
        raise EvaluationError(
            f"why-recommended[...] takes some items and then one, as in {example}"
        )
    return _plain(_recommender(machine, op, themes).reasons(value[0], min(value[1])))


def _recommender(machine: Machine, op: str, themes: int | None) -> Recommender:
    return Recommender.of(machine, taste_method(machine.context, [op], (), {"themes": themes}))


@operator("find-documents", on="sp")
def find_documents(
    machine: Machine,
    texts: Kets,
    how: Text | None = None,
    themes: Count | None = None,
    *,
    top: int | None,
) -> Kets:
    """Rank the documents most like the text of the labels. With `[themes]`, by their themes too.

    `load FOLDER` and `load[text=COLUMN] TABLE` count the words of documents.

    sa: document-words |cats.txt> => 2|cats> + |purr>
    sa: document-words |dogs.txt> => 2|dogs> + |bark>
    sa: find-documents |Why do cats purr?>
    0.968|cats.txt>
    """
    if not texts:
        return {}
    method = choose_method(machine.context, [DOCUMENT_WORDS], themes=_theme_count(how, themes))
    documents, query, _ = Finder(machine, method).query(" ".join(texts))
    return documents.answering(query, top, None)


@operator("similar-words", on="sp")
def similar_words(
    machine: Machine, words: Kets, how: Text | None = None, themes: Count | None = None
) -> Kets:
    """Rank the words most like a word, as `sdb words` does. The word itself comes first.

    With `[themes]`, or a number of them as in `[themes, 100]`, words are compared by their themes.
    The scores for several words are added up, and the best comes first.

    sa: words-right |cat> => |purrs> + |sleeps>
    sa: words-right |dog> => |barks> + |sleeps>
    sa: words-right |sun> => 4|shines>
    sa: similar-words |cat>
    |cat> + 0.238|dog>
    """

    def rank(word: str, weight: float) -> Kets:
        finder = WordFinder(machine, word_method(machine.context, _theme_count(how, themes)))
        return scale_kets(finder.ranking(finder.resolve(word)), weight)

    return merged_ranking(words, rank)
