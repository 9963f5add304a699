"""A dump's links as TSV, by mwxml and mwparserfromhell: with_mwxml.py DUMP.bz2 OUT.tsv."""

import bz2
import re
import sys
from collections import Counter
from html import unescape
from urllib.parse import unquote

import mwparserfromhell
import mwxml

# Another wiki's prefix is written in lower case, with no space after it.
OTHER_WIKI = re.compile(r"[a-z-]+:(?! )")


def title_of(target: str, namespaces: set[str]) -> str | None:
    target = " ".join(unescape(unquote(target)).partition("#")[0].replace("_", " ").split())
    target = target.removeprefix(":").strip()
    prefix, colon, _ = target.partition(":")
    if (colon and prefix.strip().lower() in namespaces) or OTHER_WIKI.match(target):
        return None
    return (target[:1].upper() + target[1:]).replace(" ", "_") or None


def links_in(path: str) -> dict[str, Counter[str]]:
    links, redirects = {}, {}
    with bz2.open(path) as file:
        dump = mwxml.Dump.from_file(file)
        namespaces = {x.name.lower() for x in dump.site_info.namespaces if x.name} | {"image", "wp"}
        for page in (page for page in dump if page.namespace == 0):
            title = page.title.replace(" ", "_")
            if page.redirect:
                redirects[title] = title_of(page.redirect, namespaces)
                continue
            # Unbalanced quotes would otherwise hide links from it, and take longer.
            code = mwparserfromhell.parse(list(page)[-1].text, skip_style_tags=True)
            links[title] = [title_of(str(x.title), namespaces) for x in code.ifilter_wikilinks()]
    return {
        title: Counter(x for x in (redirects.get(x, x) for x in own) if x not in (None, title))
        for title, own in links.items()
    }


def main(path: str, output: str) -> None:
    with open(output, "w", encoding="utf-8") as file:
        for title, counts in links_in(path).items():
            file.writelines(f"{title}\t{target}\t{count}\n" for target, count in counts.items())


if __name__ == "__main__":
    main(*sys.argv[1:])
