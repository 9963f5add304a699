import random
import sys

import pytest
import rdflib
from rdflib.compare import isomorphic

from semantic_db import FileError, SemanticDB, SemanticDBError, SemanticDBWarning

PEOPLE = r"""
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix dbr: <http://dbpedia.org/resource/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix ex: <http://example.org/> .
dbr:Ada a foaf:Person ;
    foaf:name "Ada", "Ada"@en, "Ada"@en-gb, "Ada", "\"Ada\"", "", "dbr:Ada", "a\\nb", "a\nb" ;
    foaf:age 36, "36", 36.5, true, "36"^^xsd:long, "xsd:long: 36", "x"^^ex:unit ;
    foaf:knows [ foaf:name "Charles" ], [], <http://example.org/bob>, "http://example.org/bob" ;
    ex:likes <foaf:Person>, <mailto:ada@example.org>, ( 1 2 ) ;
    <http://example.org/other#likes> dbr:Caf%C3%A9 ;
    <http://example.com/other#likes> dbr:Tea ;
    foaf:interest <http://dbpedia.org/resource/Apple_Inc.> ;
    <http://dbpedia.org/ontology/Person/height> 1.65 .
"""
ADA = "dbr:Ada"


def loaded(path, text=None, **options):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    db = SemanticDB()
    db.load(path, **options)
    return db


def facts(db):
    entries = db._machine.context.entries()
    return {(e.label, e.op, *ket) for e in entries if e.op for ket in e.rule[0].items()}


def test_terms_get_short_labels_and_stay_apart(folder, capsys):
    db = loaded(folder / "people.ttl", PEOPLE)
    assert db.recall("rdf:type", ADA) == {"foaf:Person": 1}
    names = ["Ada", '"Ada"@en', '"Ada"@en-gb', '""Ada""', '""', '"dbr:Ada"', "a\\nb", "a\nb"]
    assert db.run("foaf:name |dbr:Ada>") == dict.fromkeys(names, 1)
    ages = ["36", '"36"', "36.5", "true", "xsd:long: 36", '"xsd:long: 36"']
    assert list(db.recall("foaf:age", ADA)) == [*ages, "http://example.org/unit: x"]
    assert len(db.recall("foaf:knows", ADA)) == 4
    assert db.run("foaf:name foaf:knows |dbr:Ada>") == {"Charles": 1}
    assert db.run("example:likes |dbr:Ada>") == {"dbr:Caf%C3%A9": 1}
    assert db.run("example:likes-2 |dbr:Ada>") == {"dbr:Tea": 1}
    errors = capsys.readouterr().err
    assert "ex:likes is <http://example.org/likes>" in errors
    assert "warning" not in errors


@pytest.mark.parametrize("name", ["out.nt", "out.ttl"])
def test_foreign_triples_come_out_as_they_went_in(folder, name):
    loaded(folder / "people.ttl", PEOPLE).save("between.sw")
    loaded(folder / "between.sw").save(name)
    assert isomorphic(rdflib.Graph().parse(name), rdflib.Graph().parse("people.ttl"))


PIECES = [
    *"aZ7é猫 \t\n\r\\n\"'|<>%#/.:@*-\0\u2028",
    *["\\n", ": ", "%20", "foaf:", "dbr:", "http://", "http://xmlns.com/foaf/0.1/", "urn:", "_:"],
    *["urn:semantic-db:ket:", "xsd:date: ", "xsd:string: ", "xsd:integer: ", '"@en', "true", "0"],
    *['"@en--rtl', "rdf:langString: ", "_:b1-0123456789ab", "dbr:Category:", '"', '"'],
]


@pytest.mark.parametrize("name", ["out.nt", "out.ttl"])
def test_our_own_facts_survive(folder, name):
    draw = random.Random(6)
    texts = ["".join(draw.choices(PIECES, k=draw.randint(1, 4))) for _ in range(2000)]
    db = SemanticDB()
    for subject in texts[:700]:
        db.learn(draw.choice(texts[:200]), subject, dict.fromkeys(draw.choices(texts, k=4), 1))
    db.save(name)
    assert facts(loaded(folder / name)) == facts(db)
    # rdflib predates text directions, and takes U+2028 for the end of a line.
    db = SemanticDB()
    for subject in (usual := [x for x in texts if "--rtl" not in x and "\u2028" not in x])[:300]:
        db.learn(draw.choice(usual), subject, draw.choice(usual))
    db.save(name)
    assert len(rdflib.Graph().parse(name)) == len(facts(db))


def test_a_label_that_starts_a_triple_is_one_node(folder, capsys):
    db = SemanticDB()
    db.run("""
        friends |Fred> => 2|Sam Lee>
        age |Sam Lee> => |40>
        twice |*> #=> 2|_self>
    """)
    db.save("out.ttl")
    query = "SELECT ?age { ket:Fred op:friends/op:age ?age }"
    assert [row.age.toPython() for row in rdflib.Graph().parse("out.ttl").query(query)] == [40]
    assert "left out 1 coefficient, 1 stored rule" in capsys.readouterr().err


def test_files_share_predicates_but_not_blank_nodes(folder):
    db = loaded(folder / "a.ttl", '@prefix ex: <http://example.org/> . _:x ex:name "A" .')
    (folder / "b.nt").write_text('_:x <http://example.org/name> "B" .\n')
    (folder / "c.ttl").write_text('@prefix ex: <http://example.com/> . _:x ex:name "C" .')
    for name in ("b.nt", "c.ttl", "a.ttl"):
        db.load(name)
    assert len(db.run("rel-kets[ex:name]")) == 2
    assert db.run("ex:name rel-kets[ex:name]") == {"A": 1, "B": 1}
    assert db.run("ex:name-2 rel-kets[ex:name-2]") == {"C": 1}


def test_unquote_warns_of_terms_that_it_merges(folder):
    text = "<http://a/s> <http://xmlns.com/foaf/0.1/knows> <http://a/Caf%C3%A9>, <http://a/Café> ."
    with pytest.warns(SemanticDBWarning, match=r"share 1 label, such as \|http://a/Café>"):
        db = loaded(folder / "a.ttl", text, unquote=True)
    assert db.recall("foaf:knows", "http://a/s") == {"http://a/Café": 1}


@pytest.mark.parametrize("name", ["bad.nt", "bad.ttl"])
@pytest.mark.parametrize("bad", ["<a:s> <a:p> .", "<a:s> <a:p> <a:b c> .", '<a:s> <a:p> "open .'])
def test_a_malformed_triple_has_its_line_and_nothing_is_learned(folder, name, bad):
    good = "<a:s> <a:p> <a:o> ."
    (folder / name).write_bytes(f"\ufeff{good}\r\n\r\n{bad}\r\n{good}\r\n".encode())
    db = SemanticDB()
    with pytest.raises(FileError, match=f"^{name}:3:") as caught:
        db.load(name)
    assert caught.value.line.text == bad
    assert not facts(db)


def test_another_encoding_and_a_relative_iri(folder):
    path = folder / "me.ttl"
    path.write_text('<#me> <http://xmlns.com/foaf/0.1/name> "Zoë" .', encoding="utf-16")
    db = loaded(path, encoding="utf-16")
    assert db.recall("foaf:name", "local://file/me.ttl#me") == {"Zoë": 1}


def test_a_missing_library_says_what_to_install(folder, monkeypatch):
    for module in [name for name in sys.modules if name.startswith("semantic_db.files.rdf")]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, "pyoxigraph", None)
    with pytest.raises(SemanticDBError, match="pip install pyoxigraph"):
        loaded(folder / "a.nt", "")


def test_no_folder_enters_a_label(folder):
    db = loaded(folder / "my card.ttl", "<#me> a <../Person> .")
    assert db.recall("rdf:type", "local://file/my%20card.ttl#me") == {"local://file/Person": 1}


def test_a_language_tag_that_only_turtle_allows(folder):
    triple = '<http://a/b> <http://www.w3.org/2000/01/rdf-schema#label> "x"@zh-classical .\n'
    db = loaded(folder / "a.nt", triple)
    assert db.recall("rdfs:label", "http://a/b") == {'"x"@zh-classical': 1}
    db.save("b.nt")
    assert (folder / "b.nt").read_text() == triple


PLANT = """
@prefix brick: <https://brickschema.org/schema/Brick#> .
@prefix terms: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
brick:Boiler rdfs:subClassOf brick:Heater ; rdfs:label "Kessel"@de, "The boiler"@en .
terms:Agent rdfs:subClassOf brick:Heater .
"""


def test_a_typed_name_may_use_a_files_prefix(folder):
    db, brick = loaded(folder / "a.ttl", PLANT), "https://brickschema.org/schema/Brick#"
    assert db.run("rdfs:subClassOf (|brick:Boiler> + |terms:Agent>)") == {f"{brick}Heater": 2}
    db.run("fuel |brick:Boiler> => |brick:Gas> + |brick: red>\nup |*> #=> fuel |brick:Boiler>")
    assert db.recall("up", "x") == {f"{brick}Gas": 1, "brick: red": 1}
    assert db.similar("brick:Boiler", "rdfs:subClassOf")[0].name == f"{brick}Boiler"


def test_a_picture_shows_names_and_not_iris(folder):
    loaded(folder / "a.ttl", PLANT).draw("a.dot", ops=["rdfs:subClassOf"], around="brick:Boiler")
    picture = (folder / "a.dot").read_text()
    assert '"The boiler"' in picture and '"brick:Heater"' in picture and "http" not in picture


def test_files_of_one_name_keep_their_relative_iris_apart(folder):
    (folder / "b").mkdir()
    (folder / "b" / "card.ttl").write_text("<#me> a <#B> .")
    db = loaded(folder / "card.ttl", "<#me> a <#A> .")
    db.load("b/card.ttl")
    assert db.kets("rdf:type") == ["local://file/card.ttl#me", "local://file-2/card.ttl#me"]
    with pytest.raises(FileError, match="not a valid IRI"):
        loaded(folder / "c.ttl", '<a> <b> "x"@zh-classical, <bad iri> .')
