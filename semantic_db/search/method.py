"""The settings of a search, and their defaults."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import NamedTuple, TypedDict, Unpack

from semantic_db.errors import EvaluationError
from semantic_db.limits import MAX_THEMES
from semantic_db.search.sides import FIRST_SIDE, Sides, sides_of
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.text.messages import closest, counted, did_you_mean
from semantic_db.values.labels import INVERSE_PREFIX, WIKI_CATEGORY, WIKI_LINKS, WIKI_REDIRECT
from semantic_db.values.words import DOCUMENT_WORDS, LEFT, OCCURRENCES, RIGHT

MEASURES = ("simm", "cosine", "jaccard", "bhattacharyya")
WEIGHTS = ("none", "idf", "ppmi", "tf-idf")
DIRECTIONS = {"in": "in-links", "out": "out-links", "both": "in-links and out-links"}
WIKIVEC = "wikivec"
# How many themes there are by default.
NAME_THEMES, WORD_THEMES, TASTE_THEMES = 128, 300, 256

_MOST_LISTED = 20
_HOW_TO_CHOOSE = (
    "read a table with --columns USER,ITEM,RATING, "
    "or choose the one from users to items with --op (op= in Python)"
)


class Settings(TypedDict, total=False):
    """What a caller may choose. `themes` is their number, or True for the usual one."""

    measure: str | None
    weight: str | None
    direction: str | None
    themes: int | None
    sides: int | None


class Method(NamedTuple):
    ops: tuple[str, ...]
    measure: str
    weight: str
    # None takes the rules as they are, and adds up those of several operators.
    direction: str | None
    # The operator that says how often each name occurs, if rare names are not to be answers.
    counted_by: str | None = None
    # The most themes to compress the patterns into, or 0 for the exact search.
    themes: int = 0
    # It is empty if a label means the same thing wherever it stands.
    sides: Sides = ()
    # Whether its patterns come from `PlainRules`, and so are not those of any other method.
    is_plain: bool = False

    @property
    def is_self_similar(self) -> bool:
        return self == Method(self.ops[:1], "simm", "none", None)

    @property
    def keeps_links_apart(self) -> bool:
        """Whether a feature is a label with its operator and direction, and not the label alone."""
        return self.direction is not None and bool(self.ops[1:] or self.sides or self.themes)

    @property
    def is_for_documents(self) -> bool:
        return self.ops == (DOCUMENT_WORDS,) and self.direction is None

    @property
    def kinds(self) -> list[str]:
        """The distinct sides."""
        return list(dict.fromkeys([FIRST_SIDE, *(side for pair in self.sides for side in pair)]))

    @property
    def operators(self) -> str:
        names = (op or '""' for op in self.ops[:_MOST_LISTED])
        return " + ".join(names) + " + ..." * (len(self.ops) > _MOST_LISTED)

    @property
    def source(self) -> str:
        """Where the patterns come from, in words."""
        links = f", as {DIRECTIONS[self.direction]}" if self.direction else ""
        return self.operators + links + ", with the two sides apart" * bool(self.sides)

    def scoring(self, themes: int) -> str:
        """With the number of themes that the patterns turned out to hold."""
        weights = "no" if self.weight == "none" else self.weight.upper()
        compressed = f" over {counted(themes, 'theme')}" * bool(self.themes)
        return f"{self.measure}{compressed}, {weights} weights"


def choose_method(
    context: Context, ops: Sequence[str] | None = None, **settings: Unpack[Settings]
) -> Method:
    """Check the settings, and fill in those that were left out."""
    _check(settings)
    key = "method", *(ops or ()), repr(settings)
    return context.cached(key, context.version, partial(_method, context, ops, settings))


def _method(context: Context, ops: Sequence[str] | None, settings: Settings) -> Method:
    measure, direction = settings.get("measure"), settings.get("direction")
    themes = _theme_count(settings, NAME_THEMES)
    if themes and measure not in (None, "cosine"):
        raise EvaluationError(f"themes are compared by cosine, not by {measure}")
    chosen = checked_operators(context, ops or _default_operators(context, direction or themes))
    if chosen not in ((WIKIVEC,), (DOCUMENT_WORDS,)):
        direction = direction or "both"
    is_plain = chosen == (WIKIVEC,) and not (direction or themes)
    measure = measure or ("simm" if is_plain else "cosine")
    weight = "tf-idf" if chosen == (DOCUMENT_WORDS,) and not direction else "idf"
    weight = settings.get("weight") or ("none" if is_plain or measure == "jaccard" else weight)
    sides = sides_of(context, chosen, settings.get("sides")) if direction else ()
    return Method(chosen, measure, weight, direction, None, themes, sides)


def word_method(context: Context, themes: int | None = None) -> Method:
    _check(settings := Settings(themes=themes))
    if not (ops := tuple(op for op in (LEFT, RIGHT) if context.count(op))):
        raise EvaluationError(
            f"no word has a neighbour: there are no {LEFT} or {RIGHT} rules, "
            "which load-text makes from sentences of two words or more"
        )
    return Method(ops, "cosine", "ppmi", None, OCCURRENCES, _theme_count(settings, WORD_THEMES))


def holds_only_word_counts(context: Context) -> bool:
    return {RIGHT} <= set(_operators(context)) <= {LEFT, RIGHT, OCCURRENCES}


def taste_method(
    context: Context,
    ops: Sequence[str] | None,
    besides: Sequence[str],
    settings: Settings,
    advice: str = _HOW_TO_CHOOSE,
) -> Method:
    """For recommending. The operators `besides` only describe the items."""
    _check(settings)
    if unused := [x for x in ("measure", "weight", "direction") if settings.get(x) is not None]:
        raise EvaluationError(f"recommendations have no {unused[0]} to choose")
    if not ops:
        ops = _default_operators(context, as_links=True)
        ops = [op for op in ops if op not in besides] or ops
        if len(ops) > 1:
            raise EvaluationError(f"there are several operators: {_listed(ops)}; {advice}")
    chosen, themes = checked_operators(context, ops), _theme_count(settings, TASTE_THEMES)
    sides = sides_of(context, chosen, settings.get("sides"))
    return Method(chosen, "prediction", "none", None, None, themes or TASTE_THEMES, sides)


def checked_operators(context: Context, ops: Sequence[str]) -> tuple[str, ...]:
    for op in ops:
        if not context.count(op):
            raise unknown_operator(op, _operators(context))
    return tuple(dict.fromkeys(ops))


def unknown_operator(op: str, known: Sequence[str]) -> EvaluationError:
    others = f"the operators are {_listed(known)}" if known else "there are no rules at all"
    advice = did_you_mean(closest(op, known)) or f"; {others}"
    return EvaluationError(f"there are no rules for the operator {op!r}{advice}")


def _check(settings: Settings) -> None:
    choices: dict[str, Sequence[object]] = {
        "measure": MEASURES,
        "weight": WEIGHTS,
        "direction": tuple(DIRECTIONS),
    }
    for what, given in settings.items():
        if what not in Settings.__optional_keys__:
            raise EvaluationError(f"a search has no setting called {what}")
        if what in choices and given not in (None, *choices[what]):
            names = _listed(list(map(str, choices[what])))
            raise EvaluationError(f"there is no {what} {given!r}; choose from {names}")
    if settings.get("sides") not in (None, 1, 2):
        raise EvaluationError(f"sides must be 1 or 2, not {settings['sides']!r}")
    themes = settings.get("themes")
    if not (themes is None or themes is False or (isinstance(themes, Integral) and themes > 0)):
        raise EvaluationError(f"themes must be True or a whole number, 1 or more, not {themes!r}")


def _theme_count(settings: Settings, usual: int) -> int:
    themes = settings.get("themes")
    return usual if themes is True else min(int(themes or 0), MAX_THEMES)


def _default_operators(context: Context, as_links: object) -> list[str]:
    ops = _operators(context)
    if not ops:
        raise EvaluationError(f"there are no rules to search in the context {context.name!r}")
    if WIKIVEC in ops and not as_links:
        return [WIKIVEC]
    if DOCUMENT_WORDS in ops:
        return [DOCUMENT_WORDS]
    # What was made from another operator would count twice.
    derived = {WIKIVEC, *(INVERSE_PREFIX + op for op in ops)}
    # A dump's categories are there to show and to filter by, and its redirects to find a name by.
    derived |= {WIKI_CATEGORY, WIKI_REDIRECT} if WIKI_LINKS in ops else set()
    own = [op for op in ops if op not in derived and context.count(op) > len(context.patterns(op))]
    return own or ([WIKIVEC] if WIKIVEC in ops else ops)


def _operators(context: Context) -> list[str]:
    """Leaves out those that only describe the context itself."""
    return [
        op for op in context.operators() if context.count(op) > bool(context.get(op, CONTEXT_LABEL))
    ]


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(name or '""' for name in names[:_MOST_LISTED]) + more
