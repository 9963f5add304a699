"""MediaWiki dumps: what their links mean, their parts, and their damage."""

import bz2
import gzip
import lzma
import os
from collections import Counter
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape, quoteattr

import pytest

from processes import sdb
from semantic_db import EvaluationError, FileError, SemanticDB, limits
from semantic_db.files.wiki import reading

pytestmark = pytest.mark.usefixtures("folder")

ENGLISH = {1: "Talk", 4: "Wikipedia", 6: "File", 10: "Template", 14: "Category", 100: "Portal"}
GERMAN = {1: "Diskussion", 4: "Wikipedia", 6: "Datei", 10: "Vorlage", 14: "Kategorie"}


def page(title, text="", to=None, ns=0):
    redirect = f"<redirect title={quoteattr(to)} />" if to else ""
    text = escape(f"#REDIRECT [[{to}]]" if to else text)
    head = f"<title>{escape(title)}</title><ns>{ns}</ns><id>1</id>{redirect}"
    return f"<page>\n{head}\n<revision><text>{text}</text></revision>\n</page>\n"


def export(*pages, wiki="enwiki", language="en", names=ENGLISH, case="first-letter"):
    listed = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in names.items())
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">\n'
        f"<siteinfo><dbname>{wiki}</dbname><case>{case}</case>"
        f"<namespaces>{listed}</namespaces></siteinfo>\n{''.join(pages)}</mediawiki>\n"
    ).encode()


def written(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data)
    return name


def rules(db, op="links-to"):
    return {name: dict(db.recall(op, name)) for name in db.kets(op)}


def loaded(files):
    db = SemanticDB()
    db.load(files)
    return db


def read(*pages, **header):
    return loaded(written("wiki.xml", export(*pages, **header)))


def targets(text, **header):
    db = read(page("Start", text), page("Other", "[[Start]]"), **header)
    return list(rules(db).get("Start", {}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[ada lovelace]] [[ _Ada__Lovelace |her]]s", ["Ada_lovelace", "Ada_Lovelace"]),
        ("[[Tea#History]] [[#Here]] [[:coffee]] [[Start]]", ["Tea", "Coffee"]),
        ("[[AT&amp;T]] [[caf&eacute;]] [[1&#8211;2]] [[A&nbsp;b]]", ["AT&T", "Café", "1–2", "A_b"]),
        ("[[R&D]] [[A%20b]] [[100%]] [[Up&copy]]", ["R&D", "A_b", "100%", "Up&copy"]),
        ("[[éclair]] [[ß]] [[e\u0301te\u0301]] [[\u200eMark]]", ["Éclair", "ß", "Été", "Mark"]),
        ("[[File:A.png|thumb|By [[Goya]] in [[Spain|it]]]]", ["Goya", "Spain"]),
        ("{{box|born=[[Paris]]}}<ref>[[The Times]]</ref>", ["Paris", "The_Times"]),
        ("<gallery>\nFile:A.png|[[Goya]]\n</gallery> [[Tea{{!}}tea]]", ["Goya", "Tea"]),
        ("<!-- [[No]] -->[[Ye<!-- x -->s]] <NoWiki>[[No]]</nowiki >", ["Yes"]),
        ("<math>[[1, 2]]</math><pre>[[No]]</pre> [[N<nowiki/>o]] [<nowiki/>[No]]", []),
        ("<nowiki>[[Unclosed]] <!-- [[No]]", ["Unclosed"]),
        ("[[image:A.png]] [[Media:B.ogg]] [[talk:Tea]] [[Portal : Art]] [[WP:NPOV]]", []),
        ("[[fr:Thé]] [[:de:Tee]] [[wikt:tea]] [[Wikt:tea]] [[doi:10.1/2]] [[s:Odes]]", []),
        ("[[:en:Tea]] [[w:Coffee]] [[:Category:Drinks]]", ["Tea", "Coffee"]),
        ("[[Alien: Covenant]] [[2001: Odyssey]]", ["Alien:_Covenant", "2001:_Odyssey"]),
        ("[[{{name}}]] [[a<b]] [[]] [[Two\nlines]] [[../Up]] [[" + "x" * 256 + "]]", []),
        pytest.param("[[a" + "\u0301\u0316" * 400_000 + "]]", [], id="accents"),
    ],
)
def test_a_link_means_what_it_does_on_the_wiki(text, expected):
    assert targets(text) == expected


def test_links_are_counted_and_categories_kept_apart(capsys):
    text = "[[Leaf]] [[China]] [[china]] [[category:hot drinks|T]] [[Category:Hot_drinks]]"
    db = read(page("Tea", text), page("Talk:Tea", "[[Leaf]]", ns=1), page("Chai", to="Tea"))
    assert rules(db) == {"Tea": {"Leaf": 1, "China": 2}}
    assert rules(db, "wiki-category") == {"Tea": {"Category:Hot_drinks": 1}}
    assert "1 article and 1 redirect" in capsys.readouterr().err


def test_a_title_that_looks_foreign_counts_if_the_dump_has_it():
    db = read(page("Start", "[[CSI:NY]] [[MOS:X]]"), page("CSI:NY", "[[Start]]"))
    assert rules(db)["Start"] == {"CSI:NY": 1}


def test_the_header_gives_the_namespaces_and_the_case_rule():
    text = "[[Datei:A]] [[File:B]] [[Vorlage:C]] [[tee]] [[Kategorie:X]] [[Category:Y]] [[en:Tea]]"
    db = read(page("Start", text), wiki="dewiki", names=GERMAN)
    assert rules(db) == {"Start": {"Tee": 1}}
    assert list(rules(db, "wiki-category")["Start"]) == ["Kategorie:X", "Kategorie:Y"]
    assert targets("[[tea]] [[Tea]]", case="case-sensitive") == ["tea", "Tea"]
    assert targets("[[istanbul]]", wiki="trwiki", language="tr") == ["İstanbul"]


def test_redirects_are_followed_and_loops_end():
    moves = {"A": "B", "B": "Tea", "L": "M", "M": "L", "N": "L", "Me": "Start", "P": "Portal:Art"}
    start = page("Start", "[[a]] [[B]] [[Tea]] [[L]] [[N]] [[Me]] [[P]] [[Old]] [[Missing]]")
    old = page("Old", "#redirect [[tea#Leaves]]")
    db = read(start, old, *(page(title, to=to) for title, to in moves.items()))
    assert rules(db) == {"Start": {"Tea": 4, "Missing": 1}}
    ends = {"A": "Tea", "B": "Tea", "Old": "Tea", "Me": "Start"}
    assert rules(db, "wiki-redirect") == {title: {end: 1} for title, end in ends.items()}


def test_a_search_takes_a_redirect_for_its_article():
    articles = page("New York", "[[NYC Subway]] [[Red meat]]"), page("Comic", "[[New York]]")
    moves = {"NYC": "Big Apple", "Red Meat": "Comic", "Gone": "Unlinked", "*": "Comic"}
    db = read(*articles, *(page(title, to=to) for title, to in moves.items()))
    db.load(written("b.xml", export(page("Big Apple", to="New York"))))
    typed = ["NYC", "nyc", "big apple", "subway", "red meat", "Red Meat"]
    found = ["New_York", "New_York", "New_York", "NYC_Subway", "Red_meat", "Comic"]
    assert [db.similar(each)[0].name for each in typed] == found
    with pytest.raises(EvaluationError, match="redirects to 'Unlinked'"):
        db.similar("Gone")
    assert not db.recall("wiki-redirect", "Unknown")


def test_the_last_revision_counts_and_no_title_is_a_general_rule():
    twice = page("Tea", "[[Old]]").replace(
        "</revision>", "</revision><revision><text>[[New]]</text></revision>"
    )
    db = read(twice, page("*", "[[Star]]"))
    assert rules(db) == {"Tea": {"New": 1}} and not db.recall("links-to", "Unknown")


def random_wiki(seed, size=120):
    """Its pages, and the links that they plainly give."""
    rng, titles = Random(seed), [f"P{number}" for number in range(size)]
    moves = {title: rng.choice(titles) for title in rng.sample(titles, size // 2)}
    links = {x: rng.choices(titles, k=rng.randrange(9)) for x in titles if x not in moves}

    def end(title):
        for _ in titles:
            title = moves.get(title, title)
        return None if title in moves else title

    counts = {
        x: Counter(y for y in map(end, own) if y not in (None, x)) for x, own in links.items()
    }
    pages = [page(x, "".join(f"[[{y}]]" for y in links.get(x, ())), moves.get(x)) for x in titles]
    return pages, {title: dict(own) for title, own in counts.items() if own}


@pytest.fixture
def small_runs(monkeypatch):
    """Even a short dump is cut up and shared among other processes."""
    monkeypatch.setattr(reading, "RUN_BYTES", 700)
    monkeypatch.setattr(reading, "WORKERS", 2)


@pytest.mark.usefixtures("small_runs")
@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("wiki.xml", bytes),
        ("wiki.XML", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
        ("wiki.xml.gz", gzip.compress),
        ("wiki.xml.xz", lzma.compress),
        ("enwiki-pages-articles1.xml-p10p30302.bz2", bz2.compress),
        ("copy.xml-p10p30302 (1).bz2", bz2.compress),
        ("multistream.xml.bz2", lambda data: bz2.compress(data[:999]) + bz2.compress(data[999:])),
    ],
)
def test_runs_in_other_processes_give_the_plain_links(name, pack):
    pages, expected = random_wiki(name)
    assert rules(loaded(written(name, pack(export(*pages))))) == expected


@pytest.mark.parametrize("seed", range(4))
def test_parts_give_what_the_whole_does_however_they_are_named(seed):
    pages, expected = random_wiki(seed)
    parts = [
        written(f"parts/a{n}.xml-p{n}p{n + 39}.bz2", bz2.compress(export(*pages[n : n + 40])))
        for n in (0, 40, 80)
    ]
    written("parts/md5sums.txt", b"12ab a0.xml")
    for files in (parts, "parts", "parts/a*.bz2"):
        assert rules(loaded(files)) == expected
    db = SemanticDB()
    for part in Random(seed).sample(parts, 3):
        db.load(part)
    assert rules(db) == expected


def test_every_subcommand_takes_the_parts():
    first = written("a.xml", export(page("Tea", "[[Leaves]] [[Cup]]"), page("Cup", "[[Tea]]")))
    second = written("b.xml", export(page("Mate", "[[Leaf]] [[Cup]]"), page("Leaves", to="Leaf")))
    assert sdb("convert", first, second, "all.swb").returncode == 0
    assert rules(loaded("all.swb"))["Tea"] == {"Leaf": 1, "Cup": 1}
    answer = sdb("similar", first, second, "tea", "--why").stdout
    assert "Mate" in answer and answer == sdb("similar", "all.swb", "tea", "--why").stdout
    assert sdb(first, second, "-e", "links-to |Tea>").stdout == "|Leaf> + |Cup>\n"
    piped = sdb("convert", "-", "-", "--format", "xml", stdin=Path(first).read_text())
    assert "links-to |Cup> => |Tea>" in piped.stdout


def test_reload_notices_any_part_and_undo_takes_a_part_back():
    first = written("a.xml", export(page("Tea", "[[Leaves]]")))
    second = written("b.xml", export(page("Leaves", to="Leaf")))
    db = loaded([first, second])
    written(second, export(page("Leaves", to="Foliage")))
    assert db.reload() and rules(db) == {"Tea": {"Foliage": 1}}
    db = loaded(first)
    db.load(second)
    db.run("undo")
    assert rules(db) == {"Tea": {"Leaves": 1}}


def test_a_later_part_keeps_edits_and_replaces_its_own_pages():
    old = page("Tea", "[[Leaves]]"), page("Cup", "[[Old]] [[Category:X]]"), page("Mug", "[[Old]]")
    db = loaded(written("a.xml", export(*old)))
    db.run("links-to |Tea> +=> |Mine> + |Yours>")
    new = page("Leaves", to="Leaf"), page("Cup", "[[New]]"), page("Mug", to="Cup")
    db.load(written("b.xml", export(*new)))
    assert rules(db) == {"Tea": {"Leaf": 1, "Mine": 1, "Yours": 1}, "Cup": {"New": 1}}
    assert not rules(db, "wiki-category")


def test_what_lies_beside_a_dump_is_no_part_of_it():
    part = written("wiki/enwiki-pages-articles1.xml", export(page("Tea", "[[Web.xml]]")))
    stub = written("wiki/enwiki-stub-articles1.xml", export(page("Tea")))
    written("wiki/enwiki-pages-articles1.xml-rss.xml", b"<rss/>")
    written("own/a.xml", Path(part).read_bytes())
    for folder in "wiki", "own":
        written(f"{folder}/similar.parquet", bytes(9999))
    for name in "wiki", "own", "wiki/enwiki-pages-articles*":
        assert rules(loaded(name)) == {"Tea": {"Web.xml": 1}}
    with pytest.raises(FileError, match=r"stub-articles1.xml lists articles without their texts"):
        loaded([part, stub])
    assert "name:     Web.xml" in sdb("similar", part, "Web.xml").stdout


def test_a_dump_is_never_written():
    db = read(page("Tea", "[[Leaf]]"))
    before = Path("wiki.xml").read_bytes()
    with pytest.raises(FileError):
        db.save("wiki.xml")
    assert Path("wiki.xml").read_bytes() == before


WHOLE = export(*random_wiki(0)[0])
BOMB = b'<!DOCTYPE mediawiki [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>\n'


def flipped(data):
    return data[:200] + bytes(x ^ 255 for x in data[200:204]) + data[204:]


@pytest.mark.usefixtures("small_runs")
@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("w.xml", WHOLE[: WHOLE.index(b"P99</title>") + 30], r"w.xml:400: it is cut off.*'P99'"),
        ("w.xml", WHOLE.removesuffix(b"</mediawiki>\n"), "w.xml:483: it is cut off"),
        ("w.xml", WHOLE.replace(b"P99</title>", b"P99</title><x>"), r"w.xml:402: .* damaged.*P99"),
        ("w.xml", WHOLE.replace(b"P99</title>", b"P99</title>\xff"), r"w.xml:400: .* damaged"),
        ("w.xml", WHOLE.replace(b"P99</title>", b"P99</title>&b;"), "400: .* undefined entity"),
        ("w.xml", WHOLE.replace(b"<title>P99</title>", b""), "has no proper title"),
        ("w.xml", BOMB + WHOLE, "w.xml:1: .* entities could expand"),
        ("w.xml", b"<html></html>", "no MediaWiki export: it starts with <html>"),
        ("w.xml", b"links-to |a> => |b>", "no MediaWiki export"),
        ("w.xml", export(page("Tea")), "lists articles without their texts"),
        ("w.xml", export(page("Tea", "A drink")), "no article with a link"),
        ("w.xml.bz2", bz2.compress(WHOLE)[:-40], "cut off"),
        ("w.xml.bz2", bz2.compress(WHOLE[:5000]), r"w.xml.bz2:\d+: it is cut off"),
        ("w.xml.bz2", flipped(bz2.compress(WHOLE)), "damaged"),
        ("w.xml.bz2", bz2.compress(WHOLE[:5000]) + flipped(bz2.compress(WHOLE[5000:])), "damaged"),
        ("w.xml.bz2", WHOLE, "not a whole .bz2 file: it does not start like one"),
        ("w.xml", bz2.compress(WHOLE), "if compressed, it needs .bz2"),
        ("w.bz2", bz2.compress(WHOLE), "give --format xml"),
        ("w-multistream-index.txt.bz2", bz2.compress(b"616:10:Tea"), "is the index of a dump"),
        ("w.xml.bz2", b"", "w.xml.bz2 is empty"),
        ("w.xml.gz", gzip.compress(WHOLE)[:-40], "not a whole gzip file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_placed_and_nothing_is_learned(name, data, message):
    db = SemanticDB()
    with pytest.raises(FileError, match=message):
        db.load(written(name, data))
    assert not db.kets("links-to")


def test_no_damaged_byte_of_a_bz2_file_goes_unnoticed():
    """Its streams end between pages, so the XML is sound without one."""
    pages = [page(f"P{number}", "[[Tea]]") for number in range(3)]
    streams = [x.encode() for x in export(*pages).decode().partition(pages[1])]
    data = b"".join(map(bz2.compress, [streams[0], b"", *streams[1:], b""]))
    expected, refused = rules(loaded(written("w.xml.bz2", data))), 0
    for at in range(len(data)):
        written("w.xml.bz2", data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :])
        try:
            assert rules(loaded("w.xml.bz2")) == expected
        except FileError as fault:
            refused += "byte" in fault.message
    assert len(expected) == 3 and refused > 0.9 * len(data)


def test_a_block_that_is_passed_over_is_damage():
    rng = Random(0)
    data = bz2.compress(export(page("Tea", "[[Leaf]]" + rng.randbytes(200_000).hex())), 1)
    bits = f"{int.from_bytes(data):0{8 * len(data)}b}"
    second = bits.index(f"{0x314159265359:048b}", 99) // 8 + 2
    assert rules(loaded(written("w.xml.bz2", data))) == {"Tea": {"Leaf": 1}}
    with pytest.raises(FileError, match="damaged after byte"):
        loaded(written("w.xml.bz2", data[:second] + b"\0" + data[second + 1 :]))


def test_a_damaged_part_leaves_the_old_output_and_one_error():
    parts = written("a.xml", WHOLE), written("b.xml.bz2", bz2.compress(WHOLE)[:-40])
    written("out.sw", b"old |a> => |b>\n")
    done = sdb("convert", *parts, "out.sw")
    assert done.returncode == 1 and done.stderr.startswith("error: b.xml.bz2")
    assert done.stderr.count("\n") == 1 and Path("out.sw").read_text() == "old |a> => |b>\n"
    assert sorted(os.listdir()) == [*parts, "out.sw"]


def test_a_missing_folder_is_found_before_a_long_read():
    done = sdb("convert", written("a.xml", WHOLE[:-40]), "nowhere/out.swb")
    assert done.stderr == "error: cannot save nowhere/out.swb: no such file or directory\n"


def test_only_the_parts_of_one_wiki_go_together():
    first = written("a.xml", WHOLE)
    with pytest.raises(FileError, match=r"b.xml is a part of the wiki 'dewiki'"):
        loaded([first, written("b.xml", export(page("Tee", "[[Blatt]]"), wiki="dewiki"))])
    with pytest.raises(FileError, match=r"c.sw is no MediaWiki dump"):
        loaded([first, written("c.sw", b"a |b> => |c>")])


@pytest.mark.usefixtures("small_runs")
def test_a_page_and_the_ratio_are_limited_but_not_the_total(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 5000)
    monkeypatch.setattr(limits, "FREELY_EXPANDED_BYTES", 5000)
    assert loaded(written("w.xml.bz2", bz2.compress(WHOLE))).kets("links-to")
    with pytest.raises(FileError, match="expands to more than"):
        loaded(written("w.xml.bz2", bz2.compress(export(*[page("Tea", "[[Leaf]]")] * 9999))))
    monkeypatch.setattr(limits, "MAX_WIKI_PAGE_BYTES", 5000)
    with pytest.raises(FileError, match=r"has a page of more than.*'Long'"):
        read(page("Tea", "[[Leaf]]"), page("Long", "word " * 2000))


def test_a_folder_of_other_xml_is_documents():
    written("notes/a.xml", b"<note>cats purr</note>")
    written("notes/b.txt", b"dogs bark")
    assert loaded("notes").kets("document-words") == ["a.xml", "b.txt"]
