"""The served and the published pages, in a real browser."""

from urllib.parse import quote

import pytest

from processes import sdb

from .conftest import BOOKS, EXAMPLES, HOSTILE


def choose(tab, box, typed, offer):
    tab.locator(box).fill(typed)
    tab.get_by_role("option", name=offer).first.click()


@pytest.fixture(params=["served", "published"])
def opened(request, tab, tmp_path):
    """Opens the home page of a server, or of what is published from the same arguments."""

    def open_home(server, *arguments):
        if request.param == "served":
            tab.goto(server.address)
        else:
            assert sdb("publish", *arguments, "-o", tmp_path / "out.html").returncode == 0
            tab.goto((tmp_path / "out.html").as_uri())

    return open_home


def test_from_a_rough_name_to_its_likes_and_back_by_keyboard(tab, opened, pages):
    opened(pages, EXAMPLES / "links.sw")
    assert "token" not in tab.url
    tab.keyboard.press("/")
    tab.keyboard.type("feynmna")
    tab.get_by_role("option", name="Richard_Feynman").wait_for()
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    first = tab.locator(".likes li").first
    assert first.inner_text().split()[:2] == ["Julian_Schwinger", "68.73"]
    first.locator(".why a").first.press("Enter")
    tab.locator("h1", has_text="Quantum_electrodynamics").wait_for()
    tab.go_back()
    tab.locator("h1", has_text="Richard_Feynman").wait_for()
    assert "What points to it" in tab.locator("main").inner_text()


def test_titles_name_their_side(tab, opened, books):
    opened(books, *BOOKS)
    choose(tab, "#search", "drac", "Dracula")
    tab.locator("h1", has_text="Dracula").wait_for()
    assert tab.locator(".likes .why a").first.inner_text().startswith("reader ")


def test_labels_stay_text(tab, opened, odd, odd_file):
    opened(odd, odd_file, "--context", "main")
    for label in HOSTILE:
        tab.get_by_role("link", name=label, exact=True).last.click()
        tab.wait_for_function("x => document.querySelector('h1')?.textContent === x", arg=label)
    assert not tab.locator("img").count()


def test_the_search_is_switched_and_stays_so(tab, pages):
    tab.goto(pages.address.replace("/?", "/ket?name=Paris&"))
    tab.get_by_label("Measure").select_option("jaccard")
    tab.get_by_role("button", name="Apply").click()
    tab.wait_for_url("**measure=jaccard**")
    tab.locator(".neighbourhood a text").first.click()
    tab.get_by_text("jaccard, no weights").wait_for()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV").first.click()
    assert download.value.path().read_text().startswith("name,rank,match,score,why_1")


def test_two_names_are_compared(tab, books):
    tab.goto(books.address.replace("/?", "/ket?name=dracula&"))
    tab.locator("main").get_by_role("link", name="Compare").click()
    choose(tab, "#b", "carm", "Carmilla")
    tab.locator("h1", has_text="Dracula and Carmilla").wait_for()
    assert tab.locator(".thirds div").first.inner_text().split() == [
        "Both",
        "2",
        "Horror",
        "Gothic",
    ]


def test_a_basket_fills_from_page_to_page(tab, books):
    for title in ("Dracula", "Emma"):
        tab.goto(books.address.replace("/?", f"/ket?name={title}&"))
        tab.get_by_role("link", name="Add to basket").click()
        tab.locator(".chips", has_text=title).wait_for()
        tab.wait_for_load_state()
    tab.get_by_role("link", name="Recommended").click()
    tab.get_by_label("The value to filter by").fill("gothic")
    tab.get_by_role("button", name="Filter").click()
    tab.locator(".filter").wait_for()
    assert tab.locator(".likes .name a").first.inner_text() == "Wuthering Heights"


def test_the_map_zooms_and_opens_a_name(tab, books):
    tab.goto(books.address.replace("/?", "/map?colour=genres&focus=7&"))
    tab.locator("#legend", has_text="Gothic").wait_for()
    tab.get_by_role("button", name="Zoom in").click()
    tab.wait_for_url("**#*,9.6000")
    tab.locator("canvas").click()
    tab.locator("h1", has_text="Emma").wait_for()


def test_a_query_gives_a_table_a_chart_or_an_error(tab, pages):
    tab.goto(pages.address.replace("/?", "/query?"))
    for typed, shown in {
        "table[page, coeff] like[links-to] |Paris>": "td a",
        "plot (2|a> - |b>)": ".chart .below",
        "links-to (|Paris>": ".fault mark",
    }.items():
        tab.locator("textarea").fill(typed)
        tab.keyboard.press("Enter")
        tab.locator(shown).first.wait_for()
        tab.wait_for_load_state()
    assert tab.locator("mark").inner_text() == "("


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_fits_a_phone(tab, odd, scheme):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme=scheme)
    tab.goto(odd.address)
    name = quote(HOSTILE[0], safe="")
    paths = ["", f"ket?name={name}", "ket?name=a", f"compare?a={name}&b=a", f"more?name={name}"]
    for path in [*paths, "map?colour=tag", "query?q=table[x,tag] rel-kets[tag]"]:
        assert tab.goto(f"{odd.home}/{path}").ok
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path
    red = tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) > 128) == (scheme == "light")
