"""Saving over a loaded text file: the fewest edits after which it gives the rules in memory."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import inf
from typing import NamedTuple

from semantic_db.errors import FileError
from semantic_db.evaluator.runtime import SUPPORTED_OPS
from semantic_db.files.line_limit import parsable
from semantic_db.files.loads import ADJUSTING_ARROWS, Key, Load, given_by, not_given_by, rule_in
from semantic_db.files.reloading import added_to, extends
from semantic_db.files.streams import decode, is_utf8
from semantic_db.files.sw_lines import SourceText, Splice
from semantic_db.files.sw_outline import RULE_HEAD, Outline, Passage
from semantic_db.files.sw_writer import ket_lines
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX, Context, is_bookkeeping
from semantic_db.store.excerpts import NO_RULES
from semantic_db.store.knowledge import FIRST_CONTEXT
from semantic_db.store.rule_text import SAVED, function_line, rule_line
from semantic_db.store.rules import Rule, StoredRule, Subject, is_same
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, does_nothing
from semantic_db.syntax.parser import is_operator_name
from semantic_db.values.kets import EMPTY, Value
from semantic_db.values.labels import escape, unescape
from semantic_db.values.printing import show_saved
from semantic_db.values.symbols import Builder

_BLANKS_AND_DASHES = re.compile(r"[ \t\r-]*")


class _Mention(NamedTuple):
    """A statement that writes a rule. It has no arrow if it computes."""

    start: int
    end: int
    arrow: str | None

    @property
    def replaces(self) -> bool:
        """Whether the lines above it no longer matter."""
        return self.arrow not in (None, "_=>", *ADJUSTING_ARROWS)


class _Section(NamedTuple):
    """The lines from one switch of context to the next."""

    context: str
    start: int
    end: int


class _Addition(NamedTuple):
    text: bytes
    passage: Passage | None = None
    # It must come below this line, which computes the same rule.
    below: int = -1


class Editor:
    """`apart` are other files, whose rules stay out unless they have changed.

    `typed` has the rules that were typed since the file was read, and whether only as additions.
    """

    def __init__(
        self,
        data: bytes,
        load: Load,
        apart: list[Load],
        contexts: list[Context],
        ops: Collection[str] | None,
        typed: Mapping[Key, bool],
    ) -> None:
        assert load.outline
        name, encoding = load.source.name, load.source.options.encoding
        self._data = data
        self._utf8 = data if is_utf8(encoding) else decode(name, data, encoding).encode()
        self._text = text = SourceText(name, self._utf8, load.outline)
        self._load, self._apart, self._contexts, self._typed = load, apart, contexts, typed
        # The operators that a line computes, each with its context.
        self._computed = {pair for each in load.outline.passages for pair in each.written or ()}
        self._layers = sorted([load, *apart], key=lambda each: each.turn)
        switches = [x for x in text.outline.passages if x.switches_to is not None]
        self._sections = list(
            map(
                _Section,
                [text.outline.first_context, *(str(x.switches_to) for x in switches)],
                [0, *(x.end for x in switches)],
                [*(x.start for x in switches), text.end],
            )
        )
        self._section_starts = [each.start for each in self._sections]
        self._splices: list[Splice] = []
        self._additions: dict[str, list[_Addition]] = {}
        # By context, the lines of the operators that the file has none of.
        self._new_tables: dict[str, bytes] = {}
        # Those that the file may not give, as they are now.
        self.rules = {key: rule for each in contexts for key, rule in self._suspects(each, ops)}
        self._mentioned = self._mentions(self.rules)
        # Those of them that the files did give, once `edited` has looked.
        self.unchanged: set[Key] = set()

    def recomputed(self) -> set[Key]:
        """The doubtful rules that nobody typed, of the operators that a line computes."""

        def is_doubtful(key: Key, rule: Rule) -> bool:
            if is_same(rule, given_by(self._layers, key)):
                return self._lies_on_memory(key)
            return not any(each.arrow for each in self._mentioned[key][-1:])

        return {
            key
            for key, rule in self.rules.items()
            if key[:2] in self._computed and key not in self._typed and is_doubtful(key, rule)
        }

    def edited(
        self, left_alone: Collection[Key]
    ) -> tuple[Sequence[bytes | memoryview] | None, Outline]:
        """The file's new text in pieces, or None if nothing needs to change; and its outline."""
        self._splices, self._additions = [], defaultdict(list)
        for name, lines in self._new_tables.items():
            self._additions[name].append(_Addition(lines))
        rules = {key: rule for key, rule in self.rules.items() if key not in left_alone}
        for old, new in self._renamed(rules):
            self._rename(new, self._mentioned[old])
            del rules[old], rules[new]
        for key, rule in rules.items():
            self._settle(key, rule, self._mentioned[key])
        self._add(self._contexts)
        if not self._splices:
            return None, self._text.outline
        splices = sorted(self._splices, key=lambda each: (each.start, each.end))
        pieces, outline = self._text.spliced(splices)
        return pieces if self._utf8 is self._data else [self._encoded(pieces)], outline

    def _encoded(self, pieces: Sequence[bytes | memoryview]) -> bytes:
        encoding, lost = self._load.source.options.encoding, "it"
        try:
            if self._utf8.decode().encode(encoding) == self._data:
                return b"".join(pieces).decode().encode(encoding)
        except UnicodeEncodeError as failure:
            lost = repr(failure.object[failure.start])
        cause = f"{encoding} cannot hold {lost}; save under another name"
        raise FileError(f"will not replace {self._text.name}: {cause}")

    # What has changed, and where it stands.

    def _suspects(
        self, context: Context, ops: Collection[str] | None
    ) -> Iterator[tuple[Key, Rule]]:
        """The rules that the file may not give, in `dump` order. Wholly new tables are added."""
        name, load, now = context.name, self._load, context.excerpts(ops)
        taught = {op: None for each in self._layers for own, op in each.taught if own == name}
        taught = {op: None for op in taught if ops is None or op in ops}
        found = [key for key in self._typed if key[0] == name and key[1] in taught]
        tables = []
        for op in dict.fromkeys([*now, *taught]):
            if op in taught or not is_operator_name(op) or is_bookkeeping(op, CONTEXT_LABEL):
                subjects = not_given_by(self._layers, (name, op), now.get(op, NO_RULES))
                # What it added to rules from elsewhere is less than what it left in memory.
                replaced = load.replaced.get((name, op), NO_RULES).subjects()
                subjects += [x for x in replaced if self._lies_on_memory((name, op, x))]
            else:
                subjects = [x for x in now[op].singles if isinstance(x, int)]
                subjects += [entry.label for entry in context.irregular(op)]
                tables.append(op)
            found += [(name, op, x) for x in subjects if not is_bookkeeping(op, str(x))]
        if lines := b"".join(ket_lines(context, tables, [])):
            self._new_tables[name] = lines

        def place(key: Key) -> tuple[int, int]:
            _, op, subject = key
            if isinstance(subject, int):
                return context.known_count(), 0
            return context.ordinal(subject), context.time_of(op, subject) or 0

        return ((key, context.rule(*key[1:])) for key in sorted(found, key=place))

    def _mentions(self, rules: dict[Key, Rule]) -> dict[Key, list[_Mention]]:
        text = self._text
        found: dict[Key, list[_Mention]] = {key: [] for key in rules}
        by_operator: dict[tuple[str, str], dict[Subject, None]] = defaultdict(dict)
        for context, op, subject in rules:
            if (context, op) in self._load.taught:
                by_operator[context, op][subject] = None
        # The last statement that chooses the subjects for which it writes an operator.
        sweeps: dict[tuple[str, str], _Mention] = {}
        for start, end, head, written, _ in text.outline.passages:
            if head and written is None and (key := (self._context_at(start), *head)) in found:
                arrow = getattr(text.statement(start, end), "arrow", "=>")
                found[key].append(_Mention(start, end, arrow))
            for pair, subjects in (written or {}).items():
                if not head or head[0] != pair[1]:
                    sweeps[pair] = _Mention(start, end, None)
                for subject in subjects.among(by_operator.get(pair, {})):
                    found[*pair, subject].append(_Mention(start, end, None))
        labels = {x for own in by_operator.values() for x in own if isinstance(x, str)}
        for start in text.lines_to_search(labels) if labels else ():
            if match := RULE_HEAD.match(text.line(start)):
                key = self._context_at(start), match[1] or "", unescape(match[2])
                if key in found:
                    found[key].append(_Mention(start, start + 1, match[3]))
        # After the edits it may choose others, and must not then overwrite one that was typed.
        for key, own in found.items():
            sweep = sweeps.get(key[:2])
            if sweep and rules[key] and any(each.start < sweep.start for each in own):
                own.append(sweep)
        return {key: sorted(own, key=lambda each: each.start) for key, own in found.items()}

    def _lies_on_memory(self, key: Key) -> bool:
        """Whether the file's lines met a rule that they will not meet at the next load."""
        under = rule_in(self._load.replaced, key)
        beneath = self._layers[: self._layers.index(self._load)]
        return bool(under) and not is_same(under, given_by(beneath, key))

    def _renamed(self, rules: dict[Key, Rule]) -> list[tuple[Key, Key]]:
        """Each forgotten rule that another label now has, with that one."""

        def value(key: Key, rule: Rule) -> tuple[str, str, str]:
            return *key[:2], rule_line("", "", rule, SAVED)

        gone = {
            value(key, taught): key
            for key, rule in rules.items()
            if not rule and (taught := rule_in(self._load.taught, key))
            if (own := self._mentioned[key]) and not rule_in(self._load.replaced, key)
            if all(x.arrow and RULE_HEAD.match(self._text.line(x.start)) for x in own)
        }
        return [
            (old, key)
            for key, rule in (rules.items() if gone else ())
            if rule and isinstance(key[2], str) and not self._mentioned[key]
            if key[:2] not in self._computed and not given_by(self._layers, key)
            if (old := gone.pop(value(key, rule), None))
        ]

    def _context_at(self, line: int) -> str:
        return self._sections[bisect_right(self._section_starts, line) - 1].context

    # Making the lines of one rule say what it now is.

    def _settle(self, key: Key, rule: Rule, mentions: list[_Mention]) -> None:
        taught, under = given_by(self._layers, key), rule_in(self._load.replaced, key)
        last = max((at for at, each in enumerate(mentions) if each.replaces), default=None)
        effective = mentions[last:]
        is_computed = any(each.arrow is None for each in effective)
        is_unsound = (last is None or is_computed) and self._lies_on_memory(key)
        # Its line forgets what only a file beneath it gives.
        upper = self._layers[self._layers.index(self._load) :]
        is_forgotten = last is not None and bool(taught) and not given_by(upper, key)
        is_due = is_unsound
        if is_computed:
            # A line that replaced the earlier rule is left to compute afresh.
            is_due = key in self._typed or (is_unsound and _keeps_some(under, taught))
        if is_same(rule, taught) and not (is_due or is_forgotten):
            self.unchanged.add(key)
            return
        is_answer = isinstance(taught, StoredRule) and taught.has_answered(key[2], rule)
        is_shared = bool(given_by(self._apart, key))
        gain = EMPTY if is_unsound else _gain(taught, rule)
        if not rule and not is_shared and all(x.arrow for x in mentions) and mentions:
            self._splices += [Splice(each.start, each.end) for each in mentions]
        # A file that it loads may forget the rule too, which left no trace while there was none.
        elif is_computed or is_answer or not mentions or (self._load.nested and not taught):
            text, passage = _written(key, rule)
            if gain and self._typed.get(key) and not passage:
                text = f"{key[1]} |{escape(str(key[2]))}> +=> {show_saved(gain)}"
            below = mentions[-1].start if mentions else -1
            self._additions[key[0]].append(_Addition(f"{text}\n".encode(), passage, below))
        elif len(effective) == 1 and self._extend(taught, gain, effective[0]):
            pass
        elif len(effective) == 1 or is_shared or not self._amend(rule, mentions, effective):
            may_add = len(mentions) == 1 and not (under or is_shared)
            self._rewrite(key, rule, effective[0], may_add)
            for start, end, _ in effective[1:]:
                comment = _after(self._text.statement(start, end)).strip(BLANKS)
                self._splices.append(Splice(start, end, f"{comment}\n".encode() * bool(comment)))

    def _extend(self, taught: Rule, gain: Value, mention: _Mention) -> bool:
        """Put new kets at the end of a line, whose own stay as they were spelt."""
        if not gain or mention.arrow not in ("=>", "+=>") or not isinstance(taught, tuple):
            return False
        old = self._text.statement(mention.start, mention.end)
        is_plain = isinstance(old, tree.Learn) and isinstance(old.expression, tree.Literal)
        if not is_plain or any(x in taught[0] or c < 0 for x, c in gain[0].items()):
            return False
        text = f"{old.line.text[: old.span[1]]} + {show_saved(gain)}{_after(old)}\n"
        self._splices.append(Splice(mention.start, mention.end, parsable(text).encode()))
        return True

    def _rename(self, key: Key, mentions: list[_Mention]) -> None:
        for start, end, _ in mentions:
            text = "".join(f"{self._text.line(x)}\n" for x in range(start, end))
            head = RULE_HEAD.match(text)
            assert head
            text = text[: head.start(2)] + escape(str(key[2])) + text[head.end(2) :]
            passage = Passage(0, end - start, key[1:]) if end > start + 1 else None
            self._splices.append(Splice(start, end, text.encode(), passage))

    def _rewrite(self, key: Key, rule: Rule, mention: _Mention, may_add: bool) -> None:
        """Keep the line's indent, its spelling of the head and its comment."""
        old = self._text.statement(mention.start, mention.end)
        text, passage = _written(key, rule)
        first, line_feed, rest = text.partition("\n")
        if (old_head := RULE_HEAD.match(old.line.text)) and (head := RULE_HEAD.match(first)):
            arrow = "+=>" if may_add and (old_head[3], head[3]) == ("+=>", "=>") else head[3]
            space = old_head[0][old_head.end(3) :] if mention.end == mention.start + 1 else " "
            start, value = old_head[0][: old_head.start(3)], first[head.end() :]
            first = start + arrow + space * bool(value) + value
        else:
            first = old.line.text[: old.span[0]] + first.lstrip()
        text = f"{first}{_after(old)}{line_feed}{rest}\n"
        self._splices.append(Splice(mention.start, mention.end, text.encode(), passage))

    def _amend(self, rule: Rule, mentions: list[_Mention], effective: list[_Mention]) -> bool:
        """For a rule that is built up over several lines: change only the kets that differ."""
        statements = (self._text.statement(start, end) for start, end, _ in effective)
        lines = [each for each in statements if isinstance(each, tree.Learn)]
        values = [x.expression.value for x in lines if isinstance(x.expression, tree.Literal)]
        if isinstance(rule, StoredRule) or not rule or len(values) < len(effective):
            return False
        arrows = [each.arrow for each in lines]
        new, (arrow, extra) = _shared_out(rule, _sum(arrows, values), values)
        loses_start = not new[0] and len(mentions) > len(effective)
        if loses_start or not any(new) or not is_same(rule, _sum([*arrows, arrow], [*new, extra])):
            return False
        for (start, end, _), line, old, value in zip(effective, lines, values, new, strict=True):
            if not is_same(old, value):
                head = line.line.text[: line.expression.span[0]]
                text = f"{head}{show_saved(value)}{_after(line)}\n" if value else ""
                self._splices.append(Splice(start, end, text.encode()))
        if extra:
            last = lines[-1]
            head = last.line.text[: last.line.text.index(last.arrow, last.subject.span[1])]
            text = f"{head}{arrow} {show_saved(extra)}\n"
            self._splices.append(Splice(effective[-1].end, effective[-1].end, text.encode()))
        return True

    # Adding rules.

    def _add(self, contexts: list[Context]) -> None:
        """Each goes at the end of its context, which gets a section if it has none."""
        first, last = self._sections[0], self._sections[-1]
        has_preamble = first is last or first.context in self._load.contents
        homes = {each.context: each for each in self._sections[not has_preamble :]}
        known = {*homes, first.context, FIRST_CONTEXT}.union(*(x.named for x in self._layers))
        homeless: dict[str, list[_Addition]] = {}
        for name in (context.name for context in contexts):
            additions = self._additions[name]
            if home := homes.get(name):
                self._insert(home, [each for each in additions if each.below < home.end])
                additions = [each for each in additions if each.below >= home.end]
            if additions or name not in known:
                homeless[name] = additions
        if has_preamble and first.context != FIRST_CONTEXT and FIRST_CONTEXT in homeless:
            # A fresh load starts in that context, and would mix the two.
            self._splices.insert(0, Splice(0, 0, *_switch(first.context)[:2]))
        for name, additions in homeless.items():
            self._insert(last, [_switch(name), *additions])
        # As after a whole save, a load ends in the newest context.
        newest = [x.name for x in contexts if x.name in homeless or x.name == last.context][-1:]
        if homeless and newest == [last.context]:
            self._insert(last, [_switch(last.context)])

    def _insert(self, section: _Section, additions: Iterable[_Addition]) -> None:
        text = self._text
        if section is not self._sections[-1]:
            # Comments above a context's line belong to that context.
            at = text.above(section.end, section.start, _says_nothing)
        else:
            at = text.above(section.end, section.start, _is_blank_or_dashes)
        self._splices += [Splice(at, at, each.text, each.passage) for each in additions]


def _written(key: Key, rule: Rule) -> tuple[str, Passage | None]:
    """A statement that sets the rule or forgets it, and its outline if it needs one."""
    _, op, subject = key
    if not rule and (isinstance(subject, int) or not is_operator_name(op)):
        raise FileError(
            f"the file computes a rule for '{op}' that is forgotten now, and no statement can say "
            "so; save under another name"
        )
    if isinstance(subject, int):
        text = function_line(op, subject, rule, SAVED)
    else:
        text = rule_line(op, subject, rule, SAVED) if rule else f"{op} |{escape(subject)}> => |>"
    if RULE_HEAD.match(parsable(text)) and not (isinstance(rule, StoredRule) and "\n" in text):
        return text, None
    return text, Passage(0, text.count("\n") + 1, (op, subject))


def _switch(name: str) -> _Addition:
    text = f"|{CONTEXT_LABEL}> => |{escape(CONTEXT_PREFIX + name)}>\n"
    return _Addition(text.encode(), Passage(0, 1, switches_to=name))


def _after(statement: tree.Statement) -> str:
    """Its comment, with the space before that."""
    return statement.line.text[statement.span[1] :]


def _keeps_some(old: Rule, new: Rule) -> bool:
    if isinstance(old, StoredRule) or isinstance(new, StoredRule):
        return is_same(old, new)
    return not set(chain(*old)).isdisjoint(chain(*new))


def _gain(old: Rule, new: Rule) -> Value:
    """What `+=>` would turn one superposition into the other with, if anything."""
    if not (extends(old, new) and isinstance(old, tuple) and isinstance(new, tuple)):
        return EMPTY
    gain = added_to(old, new)
    return gain if len(new) == 1 and is_same(new, _sum(["=>", "+=>"], [old, gain])) else EMPTY


def _sum(arrows: list[str], values: list[Value]) -> Value:
    total = Builder(room=inf)
    for arrow, value in zip(arrows, values, strict=True):
        if value:
            (total.append if arrow == ".=>" else total.add)(value)
    return total.finish()


def _shared_out(
    rule: Value, old: Value, values: list[Value]
) -> tuple[list[Value], tuple[str, Value]]:
    """A guess at what each line should now hold, and at one more line."""
    if len(rule) > 1 or len(old) != 1 or any(len(value) > 1 for value in values):
        return values, (".=>", rule[len(old) :])
    now, before = rule[0], old[0]
    surplus = {x: c - before[x] for x, c in now.items() if x in before and c != before[x]}
    new: list[Value] = []
    for value in reversed(values):
        held = value[0] if value else {}
        kets = {x: c + surplus.pop(x, 0.0) for x, c in held.items() if x in now}
        new.append((kets,) if kets else EMPTY)
    extra = {x: c for x, c in now.items() if x not in before}
    return new[::-1], ("+=>", (extra,) if extra else EMPTY)


def _says_nothing(text: str) -> bool:
    return does_nothing(text) or text.startswith(f"{SUPPORTED_OPS} |{CONTEXT_LABEL}>")


def _is_blank_or_dashes(text: str) -> bool:
    return _BLANKS_AND_DASHES.fullmatch(text) is not None
