"""Finding the links in an article's text. Templates are not expanded."""

import re

# What stands between these tags is not read as wikitext, or is not shown on the page itself.
_LITERAL_TAGS = "nowiki|pre|math|chem|ce|syntaxhighlight|source|score|hiero|graph|includeonly"
_OPENING = re.compile(rf"<(?:!--|((?ai:{_LITERAL_TAGS}))(?:\s[^<>]*)?/?>)")
_CLOSING = {tag: re.compile(rf"(?i)</{tag}\s*>") for tag in _LITERAL_TAGS.split("|")}
# No title may have this, so it spoils one that a tag interrupts.
_PLACEHOLDER = "\x7f"
# A label may not hold another link, so a picture with links in its caption gives only those.
_LINK = re.compile(
    r"\[\[(?:([^\[\]{}|\n]++)(?:(?:\||\{\{!\}\})(?:[^\[\]]++|\[(?!\[)|\](?!\]))*+)?\]\])?"
)


def link_targets(text: str) -> list[str]:
    """As they are written, in order."""
    return list(filter(None, _LINK.findall(_visible(text))))


def _visible(text: str) -> str:
    """An unclosed comment runs to the end, and an unclosed tag is plain text."""
    pieces, done, at = list[str](), 0, 0
    unclosed: set[str] = set()
    while opening := _OPENING.search(text, at):
        at, tag = opening.end(), (opening[1] or "").lower()
        if not tag:
            at = len(text) if (end := text.find("-->", at)) < 0 else end + len("-->")
        elif not opening[0].endswith("/>"):
            if tag in unclosed or not (closing := _CLOSING[tag].search(text, at)):
                unclosed.add(tag)
                continue
            at = closing.end()
        pieces += text[done : opening.start()], _PLACEHOLDER * bool(tag)
        done = at
    return "".join(pieces) + text[done:]
