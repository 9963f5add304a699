"""The pages. Each asks the browser, and hands the answer to its template or to a download."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import zip_longest
from typing import Any, TypeVar

from flask import Flask, g, jsonify, redirect, render_template
from flask.typing import ResponseReturnValue as Reply
from werkzeug.exceptions import HTTPException

from semantic_db.database_browser import Browser
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.results.dot import shortened
from semantic_db.results.pages import Group, OperatorSize
from semantic_db.results.pictures import BarChart
from semantic_db.results.rankings import Ranking
from semantic_db.results.records import Records, answer_records
from semantic_db.search.method import MEASURES
from semantic_db.search.sides import FIRST_SIDE, Name
from semantic_db.syntax.parser import is_operator_name
from semantic_db.text.terminal import harmless
from semantic_db.values.labels import escape
from semantic_db.values.printing import short_number
from semantic_db.web.answers import Part, Rows
from semantic_db.web.site import Site
from semantic_db.web.visit import CARRIED, Visit

Result = TypeVar("Result")

# How many of each a page shows.
_LIKES, _LINKS, _GROUPS, _LISTED, _NEIGHBOURS, _SUGGESTIONS = 10, 40, 30, 200, 7, 8
_MOST_IN_BASKET = 50
_MOST_RANKED = 1_000
# Other pages wait while each match is compared with each name of a basket.
_MOST_EXPLAINED = 5_000
_MOST_DOWNLOADED_ROWS = 200_000
_TRACE = "trace "
_MODES = {"like": "Most like these", "recommend": "Recommended", "analogy": "Analogy"}
_LINK_HEADER = ("direction", "operator", "name", "label", "coefficient", "position")


def make_app(site: Site) -> Flask:
    app = Flask(__name__)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(plain=harmless, short=shortened, number=short_number)
    app.jinja_env.filters.update(count="{:,.0f}".format, kind=lambda part: type(part).__name__)
    app.jinja_env.globals.update(site=site, on=Name.on, measures=MEASURES, carried=CARRIED)

    def route(path: str, view: Callable[[Visit], Reply]) -> None:
        def answer() -> Reply:
            g.visit = Visit(site)
            return view(g.visit)

        app.add_url_rule(path, view.__name__, answer)

    route("/", home)
    for view in (complete, search, ket, links, compare, more, query):
        route(f"/{view.__name__}", view)
    route("/map", theme_map)

    @app.errorhandler(SemanticDBError)
    def explain(error: SemanticDBError) -> Reply:
        return render_template("error.html", cause=error.message), 400

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Reply:
        cause = "there is no such page" if error.code == 404 else error.description
        return render_template("error.html", cause=cause), error.code or 500

    return app


def home(visit: Visit) -> Reply:
    overview = visit.browser.overview()
    if visit.format:
        starts = ((x.name, x.name.label, int(x.coefficient)) for x in overview.starts)
        lists = {
            "contexts": Records(("context", "rules"), overview.contexts.items()),
            "starts": Records(("name", "label", "links"), starts),
        }
        operators = Records(("operator", *OperatorSize._fields[1:]), overview.operators)
        return visit.download("overview", lists.get(visit.args.get("list", ""), operators))
    return render_template("home.html", overview=overview, part=visit.part(_LISTED), size=_LISTED)


def complete(visit: Visit) -> Reply:
    names = visit.browser.suggestions(visit.args.get("q", ""), _SUGGESTIONS)
    return jsonify([_described(visit, name) for name in names])


def search(visit: Visit) -> Reply:
    """`label` is taken as it is, on whichever side has it."""
    if len(meanings := visit.browser.placed(visit.args.get("label", ""))) > 1:
        return render_template("search.html", names=meanings, is_ambiguous=True)
    if meanings and "label" in visit.args:
        return redirect(visit.to_name(meanings[0]))
    typed = visit.args.get("q", visit.args.get("label", "")).strip()
    found = _attempt(lambda: visit.browser.find(typed))
    if isinstance(found, Name) and not visit.format:
        return redirect(visit.to_name(found))
    return _not_found(visit, typed, 200)


def ket(visit: Visit) -> Reply:
    if not isinstance(name := _attempt(visit.name), Name):
        return _not_found(visit, visit.args.get("name", ""), 404)
    browser, part = visit.browser, visit.part(_GROUPS)
    if visit.format and (wanted := visit.args.get("list")) in ("rules", "in-links"):
        groups = (x for x in browser.links(name, part) if x.is_inward == (wanted == "in-links"))
        return visit.download(wanted, _link_records(groups))
    top = _top(visit, _LIKES)
    likes = _attempt(lambda: _for_basket(visit, "like", [name], [], top))
    if visit.format:
        return visit.download("likes", answer_records(_required(likes)))
    return render_template(
        "ket.html",
        name=name,
        namesakes=[x for x in browser.placed(name.label) if x.side != name.side],
        groups=browser.links(name, slice(0, _LINKS)),
        part=part,
        size=_GROUPS,
        neighbours=browser.neighbours(name, _NEIGHBOURS),
        likes=likes,
        top=top,
        is_compared=_attempt(
            lambda: browser.search(visit.ops, 1, **visit.settings).knows(name.bare)
        ),
        is_user=browser.has_sides and name.side == FIRST_SIDE,
        **_choices(visit, name.side),
    )


def links(visit: Visit) -> Reply:
    """One operator's list in full: of one name, or with none of all that have the operator."""
    op, is_inward, part = visit.args.get("of", ""), "in" in visit.args, visit.part(_LISTED)
    name = visit.name() if "name" in visit.args else None
    every = [visit.browser.holders(op, part)] if name is None else visit.browser.links(name, part)
    if not (groups := [x for x in every if (x.op, x.is_inward) == (op, is_inward)]):
        whose = "there is" if name is None else f"{name!r} has"
        raise EvaluationError(f"{whose} no such list for the operator {op!r}")
    if not visit.format and visit.page > 1 and not any(group.items for group in groups):
        raise EvaluationError(f"there is no page {visit.page}")
    if visit.format:
        return visit.download("links", _link_records(groups))
    return render_template("links.html", name=name, groups=groups, size=_LISTED)


def compare(visit: Visit) -> Reply:
    a, b = (_attempt(partial(visit.name, x)) if visit.args.get(x) else None for x in "ab")
    if visit.format:
        a, b = _required(a), _required(b)
    if not (isinstance(a, Name) and isinstance(b, Name)):
        return render_template("compare.html", a=a, b=b)
    contrasts = visit.browser.contrasts(a, b, visit.part(_LINKS))
    if visit.format:
        rows = (
            (held_by, *row)
            for contrast in contrasts
            for held_by, group in zip(("both", a, b), contrast, strict=True)
            for row in _link_records([group]).rows
        )
        return visit.download("comparison", Records(("held by", *_LINK_HEADER), rows))
    score = _attempt(lambda: visit.browser.score(a, b, visit.ops, **visit.settings))
    longest = max((group.total for contrast in contrasts for group in contrast), default=0)
    shown = {"contrasts": contrasts, "score": score, "longest": longest, "size": _LINKS}
    return render_template("compare.html", a=a, b=b, **shown, **_choices(visit, a.side))


def more(visit: Visit) -> Reply:
    """The basket is in the address. A name or a filter that is typed is added by a redirection."""
    browser, mode, args = visit.browser, visit.args.get("mode", "like"), visit.args
    labels, sides = args.getlist("name"), args.getlist("side")
    pairs = list(zip_longest(labels, sides[: len(labels)]))
    found = [_attempt(partial(browser.find, *pair)) for pair in pairs[:_MOST_IN_BASKET]]
    basket = [each for each in found if isinstance(each, Name)]
    fault = next((each for each in found if isinstance(each, SemanticDBError)), None)
    if len(labels) + bool(args.get("add")) > _MOST_IN_BASKET:
        fault = EvaluationError(f"the basket is full: it holds {_MOST_IN_BASKET} names")
    conditions = [(op, value) for op, _, value in (x.partition("=") for x in args.getlist("where"))]

    def address(names: Iterable[Name] = basket, where: Any = conditions, mode: str = mode) -> str:
        pairs = [x for name in names for x in (("name", name.label), ("side", name.side))]
        pairs += [("where", f"{op}={value}") for op, value in where]
        return visit.to("/more", *pairs, mode=None if mode == "like" else mode)

    if args.get("value"):
        return redirect(address(where=[*conditions, (args.get("having", ""), args["value"])]))
    if args.get("add") and len(labels) < _MOST_IN_BASKET:
        if isinstance(added := _attempt(lambda: visit.name("add")), Name):
            is_new = mode == "analogy" or all(
                (x.label, x.side) != (added.label, added.side) for x in basket
            )
            return redirect(address(basket + [added] * is_new))
        fault = added
    top = min(_top(visit, 2 * _LIKES), _MOST_EXPLAINED // max(len(basket), 1))
    answer = _attempt(lambda: _for_basket(visit, mode, basket, conditions, top)) if basket else None
    if visit.format:
        records = answer_records(_required(fault or answer))
        return visit.download(mode if mode in _MODES else "likes", records)
    side = basket[0].side if basket else None
    return render_template(
        "more.html",
        basket=basket,
        conditions=conditions,
        mode=mode,
        modes=_MODES,
        answer=answer,
        fault=fault,
        address=address,
        top=top,
        filters=browser.operators(answer.side if isinstance(answer, Ranking) else side),
        **_choices(visit, side),
    )


def _for_basket(
    visit: Visit, mode: str, basket: list[Name], where: list[tuple[str, str]], top: int
) -> Ranking:
    browser, names = visit.browser, [name.bare for name in basket]
    if mode == "recommend":
        return browser.recommendations(visit.ops, top, where).rank_either(names)
    if mode != "analogy":
        search = browser.search(visit.ops, top, where, names[0].side, **visit.settings)
        return search.rank(names, others_only=True)._replace(side=names[0].side)
    if len(names) != 3:
        raise EvaluationError("an analogy needs three names: A is to B as C is to what?")
    return browser.search(visit.ops, top, where, names[1].side, themes=visit.theme_count).analogy(
        names
    )


def theme_map(visit: Visit) -> Reply:
    browser, sides = visit.browser, visit.browser.sides()
    side, colour = visit.args.get("side", next(iter(sides))), visit.args.get("colour") or None
    if not visit.format:
        shown = {"sides": sides, "side": side, "colour": colour, "ops": browser.operators(side)}
        return render_template("map.html", **shown)
    found = _attempt(lambda: browser.map(visit.ops, side, colour, visit.theme_count))
    if visit.format == "points":
        if isinstance(found, SemanticDBError):
            return jsonify(error=harmless(found.message))
        points = [
            (harmless(x.name), visit.to_name(x.name), x.name.label, *x[1:]) for x in found.places
        ]
        return jsonify(points=points, total=found.total, values=list(map(harmless, found.values)))
    places, _, values = _required(found)
    rows = ((x.name, x.name.label, x.x, x.y, [*values, ""][x.colour]) for x in places)
    return visit.download("map", Records(("name", "label", "x", "y", "colour"), rows))


def query(visit: Visit) -> Reply:
    text, parts = visit.args.get("q", "").replace("\r\n", "\n"), list[Part]()
    visit.site.browser(visit.context)
    if text.strip():
        rows = slice(0, _MOST_DOWNLOADED_ROWS) if visit.format else visit.part(_LISTED)
        is_traced = "trace" in visit.args and not text.lstrip().startswith(_TRACE)
        if is_traced and len(text.strip().splitlines()) > 1:
            parts = [EvaluationError("only a query of one line can be traced")]
        asked = _TRACE + text.strip() if is_traced else text
        parts = parts or visit.site.queries.ask(asked, visit.context, rows)
        parts = list(map(_untraced, parts)) if is_traced else parts
    if not visit.format:
        examples = [] if text.strip() else _examples(visit.browser)
        sizes = {"size": _LISTED, "most_downloaded": _MOST_DOWNLOADED_ROWS}
        return render_template("query.html", text=text, answer=parts, examples=examples, **sizes)
    for number, part in enumerate(parts):
        if isinstance(part, SemanticDBError):
            raise part
        if visit.args.get("list", str(number)) != str(number):
            continue
        if isinstance(part, BarChart):
            return visit.download("chart", Records(("label", "coefficient"), part.terms))
        if isinstance(part, Rows) and part.total > _MOST_DOWNLOADED_ROWS:
            raise EvaluationError(f"a query's download may have {_MOST_DOWNLOADED_ROWS:,} rows")
        if isinstance(part, Rows):
            return visit.download("answer", part.records)
    raise EvaluationError("this query gave no list to download")


def _untraced(part: Part) -> Part:
    """An error at its place in what was typed, which lacks the word `trace`."""
    if not (isinstance(part, SemanticDBError) and part.line and part.line.source == "<query>"):
        return part
    line = part.line._replace(text=part.line.text.removeprefix(_TRACE))
    return EvaluationError(part.message, line, max((part.column or 0) - len(_TRACE), 0))


def _examples(browser: Browser) -> list[str]:
    """The language takes a label to be on the first side."""
    if not (starts := [x.name for x in browser.overview().starts if x.name.side == FIRST_SIDE]):
        return []
    ket, ops = f"|{escape(starts[0].label)}>", browser.operators(FIRST_SIDE, is_searched=True)
    likes = f"select[1,10] like[*] {ket}"
    own = [f"{op} {ket}" for op in ops[:1] if is_operator_name(op)]
    return [*own, f"table[name, coeff] {likes}", f"plot {likes}", "help"]


def _not_found(visit: Visit, typed: str, status: int) -> Reply:
    names = visit.browser.suggestions(typed, 3 * _SUGGESTIONS)
    if visit.format and status == 200:
        return visit.download("names", Records(("name", "label"), ((x, x.label) for x in names)))
    elsewhere = visit.browser.other_contexts(typed)[:_LISTED]
    return render_template("search.html", typed=typed, names=names, elsewhere=elsewhere), status


def _choices(visit: Visit, side: str | None) -> dict[str, object]:
    """For the form that switches the search."""
    found = _attempt(lambda: visit.browser.search(visit.ops, 1, **visit.settings).method)
    method = None if isinstance(found, SemanticDBError) else found
    return {"method": method, "searchable": visit.browser.operators(side, is_searched=True)}


def _top(visit: Visit, usual: int) -> int:
    given = visit.args.get("top", "")
    return min(max(int(given), 1), _MOST_RANKED) if given.isdecimal() and len(given) < 9 else usual


def _described(visit: Visit, name: Name) -> dict[str, str]:
    return {
        "text": harmless(name),
        "label": name.label,
        "side": name.side,
        "to": visit.to_name(name),
    }


def _link_records(groups: Iterable[Group]) -> Records:
    def rows(group: Group) -> list[tuple[Any, ...]]:
        head = "in" if group.is_inward else "out", group.op
        listed = [(*head, x.name, x.name.label, *x[1:]) for x in group.items]
        return [(*head, group.text, None, None, None)] if group.text else listed

    return Records(_LINK_HEADER, (row for group in groups for row in rows(group)))


def _attempt(work: Callable[[], Result]) -> Result | SemanticDBError:
    """For one part of a page, whose fault should not take the others away."""
    try:
        return work()
    except SemanticDBError as error:
        return error


def _required(found: Result | SemanticDBError | None) -> Result:
    if found is None or isinstance(found, SemanticDBError):
        raise found or EvaluationError("there is nothing to download")
    return found
