"""A reader's paths in Chromium. Any console error, or request to another host, fails the test."""

import re
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from sites import running_server

from chronotopic.app.assets import assets
from chronotopic.app.charts.figure import Axis
from chronotopic.app.charts.network import Node, network
from chronotopic.app.charts.series import Point, Series, curves
from chronotopic.app.charts.stack import stack

PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
PAGES = [
    "/",
    "/topics/0?year=1785",
    "/map",
    "/documents?q=oxygen",
    "/documents/1784-2",
    "/compare?a=1784-2&b=1799-5",
    "/words/oxygen",
    "/years",
    "/years/1785",
    "/authors",
    "/authors/Ann Hunter",
    "/profile?venue=Annals of Chemistry",
    "/contrast?a=author%3DBlack&b=q%3Dstar",
    "/trends?words=oxygen",
    "/place?text=acid+oxygen+star",
    "/response",
    "/fit",
    "/fit/left-out",
    "/topics/0?download=share.html",
]


@pytest.fixture(scope="module")
def browser(chromium_path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path)


@pytest.fixture(scope="module")
def reader(browser, sqlite_archive):
    with running_server(sqlite_archive) as origin:

        @contextmanager
        def tab(**options):
            faults = []
            with browser.new_context(base_url=origin, **options) as context:
                page = context.new_page()
                page.on("console", lambda m: m.type == "error" and faults.append(m.text))
                page.on("pageerror", lambda error: faults.append(error))
                page.on("request", lambda r: r.url.startswith(origin) or faults.append(r.url))
                yield page
            assert not faults

        yield tab


def search(page, query):
    page.goto("/")
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("script", [True, False], ids=["with script", "without"])
def test_from_a_topic_through_its_years_to_an_article_and_its_heir(reader, script):
    with reader(java_script_enabled=script) as page:
        search(page, "crucible")
        page.locator(".leads .topic").first.click()
        page.get_by_label("Year", exact=True).select_option("1781")
        if not script:
            page.locator("form:has([name=year])").get_by_role("button", name="Show").first.click()
        expect(page.locator("#moment")).to_have_text("In 1781")
        expect(page).to_have_url(re.compile(r"year=1781"))
        expect(page.locator(".weights a").first).to_have_text("phlogiston")
        page.locator("#at-one-time .title").first.click()
        expect(page.locator(".prose mark").first).to_be_visible()
        heir = page.locator(".eras > li").last
        expect(heir).to_contain_text(re.compile(r"1799.*Both.*oxygen.*1781\s+phlogiston", re.S))
        heir.get_by_text("Side by side").click()
        expect(page.locator(".lede")).to_contain_text("18 years apart")


def test_one_click_from_a_search_shows_when_a_word_gives_way(reader):
    with reader() as page:
        search(page, "phlogiston oxygen")
        page.get_by_text("Plot them together").click()
        expect(page.locator(".finding")).to_contain_text("phlogiston gives way to oxygen in about")
        with page.expect_download() as download:
            page.get_by_label(re.compile("^CSV: Words")).click()
        assert download.value.path().read_text().startswith("word,period,probability,low,high")
        page.locator("#trends .canvas a:has(rect)").first.click()
        expect(page.locator("#hits h2")).to_have_text("4 articles")


def test_the_keyboard_moves_the_year_in_place(reader):
    with reader() as page:
        page.goto("/topics/0?year=1780")
        page.keyboard.press("Tab")
        expect(page.get_by_text("Skip to the content")).to_be_focused()
        slider = page.get_by_role("slider")
        slider.focus()
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        expect(page.locator("#moment")).to_have_text("In 1783")
        expect(slider).to_be_focused()
        expect(page.locator("footer")).to_contain_text("year=1783")


def test_a_failed_change_of_year_says_so_and_puts_the_menu_back(reader):
    with reader() as page:
        page.goto("/topics/0?year=1781")
        page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
        page.get_by_label("Year", exact=True).select_option("1795")
        expect(page.get_by_role("alert")).to_contain_text("did not answer")
        expect(page.get_by_label("Year", exact=True)).to_have_value("1781")


def test_a_pasted_text_is_placed_and_its_marks_can_be_switched_off(reader):
    with reader(java_script_enabled=False) as page:
        page.goto("/place")
        page.get_by_label("The text").fill("Oxygen, oxygen and an acid salt. " * 40)
        page.get_by_role("button", name="Place it").click(timeout=120_000)
        expect(page.locator(".finding")).to_contain_text(re.compile(r"like that of 179\d"))
        page.get_by_role("checkbox").first.uncheck()
        expect(page.locator(".prose mark").first).to_have_css(
            "background-color", "rgba(0, 0, 0, 0)"
        )


def test_the_map_zooms_pans_and_opens_a_topic(reader):
    with reader() as page:
        page.goto("/map")
        picture = page.locator("svg.map")

        def view():
            return [float(n) for n in picture.get_attribute("viewBox").split()]

        whole = view()
        page.get_by_label("Zoom in").click()
        near = view()
        assert near[2] == pytest.approx(whole[2] / 1.4)
        picture.hover()
        page.mouse.down()
        page.mouse.move(100, 400)
        page.mouse.up()
        assert view()[0] > near[0]
        expect(page).to_have_url(re.compile(r",1\.4$"))
        page.get_by_text("Whole map").click()
        assert view() == whole
        page.locator(".node[data-topic='2'] circle").click()
        expect(page).to_have_url(re.compile("/topics/2$"))


def show(page, figure):
    """A page that holds one figure, and on which a click only notes its link."""
    style = "".join(assets()[name].decode() for name in ("base.css", "chart.css", "parts.css"))
    canvas = f'<figure class="{figure.kind}"><div class="canvas">{figure.inline()}</div></figure>'
    page.set_content(f"<style>{style}</style><main>{canvas}</main>")
    page.evaluate(
        """() => { window.opened = []; addEventListener("click", (event) => {
            event.preventDefault();
            opened.push(event.target.closest("a")?.getAttribute("href") ?? null);
        }); }"""
    )


@pytest.mark.parametrize("width", [1280, 360])
def test_a_click_on_a_curve_opens_that_word_and_year(browser, width):
    rng = np.random.default_rng(0)
    values = np.arange(1, 5)[:, None] + rng.uniform(-0.4, 0.4, (4, 205))
    lines = [
        Series(
            f"w{n}", f"s{n}", [Point("", t, t + 1, y, href=f"{n}/{t}") for t, y in enumerate(row)]
        )
        for n, row in enumerate(values)
    ]
    with browser.new_page(viewport={"width": width, "height": 740}) as page:
        show(page, curves("Words", Axis(0, 205, []), lines, ["word", "year", "value"]))
        drawn = page.locator("path.line").evaluate_all(
            """paths => paths.map(path => path.getAttribute("d").slice(1).split(" ").map(xy => {
                const at = new DOMPoint(...xy.split(",")).matrixTransform(path.getScreenCTM());
                return [at.x, at.y];
            }))"""
        )
        chosen = [(t % 4, t) for t in range(0, 205, 5)]
        for n, t in chosen:
            page.mouse.click(*drawn[n][t])
        assert page.evaluate("opened") == [f"{n}/{t}" for n, t in chosen]


@pytest.mark.parametrize("width", [1280, 360])
def test_a_click_on_a_band_opens_the_topic_drawn_there(browser, width):
    rng = np.random.default_rng(0)
    starts = [1665, *range(1670, 1871, 10)]
    bands = [
        Series(
            f"topic {k}",
            f"t{k}",
            [
                Point("", *era, y, href=f"t{k}")
                for era, y in zip(pairwise(starts), row, strict=True)
            ],
            f"t{k}",
        )
        for k, row in enumerate(rng.dirichlet(np.ones(20), 21).T)
    ]
    with browser.new_page(viewport={"width": width, "height": 740}) as page:
        show(page, stack("Topics", Axis(1665, 1870, []), bands, ["name", "era", "share"], 600))
        box = page.locator("svg.wide").bounding_box()
        low = np.ceil([box["x"] + 2, box["y"] + 12])
        places = rng.integers(
            low, np.add(low, [min(box["width"] - 9, width - 100), 550]), (60, 2)
        ).tolist()
        drawn = page.locator("path.area").evaluate_all(
            """(bands, places) => places.map(place => bands.find(band => band.isPointInFill(
                new DOMPoint(...place).matrixTransform(band.getScreenCTM().inverse())
            )).classList[0])""",
            places,
        )
        for place in places:
            page.mouse.click(*place)
        assert page.evaluate("opened") == drawn


def test_a_hundred_labels_do_not_overlap_as_drawn(browser):
    rng = np.random.default_rng(0)
    words = ["mammalian womb", "ion", "electromagnetism", "Wave", "细胞周期", "κύτταρο", "acid"]
    places = rng.normal(size=(100, 2)).round()  # Many topics want the very same place.
    nodes = [
        Node(k, "", tuple(rng.choice(words, 3)), share, *places[k], None)
        for k, share in enumerate(rng.dirichlet(np.ones(100)))
    ]
    page = browser.new_page()
    style = assets()["chart.css"].decode()
    page.set_content(f"<style>{style}</style>{network('Map', nodes, []).inline()}")
    measure = "nodes => nodes.map(n => n.getBBox()).map(b => [b.x, b.y, b.width, b.height])"
    boxes = np.array(page.locator(".node").evaluate_all(measure))
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    assert ((low[:, None] < high) & (high[:, None] > low)).all(axis=2).sum() == 100


@pytest.mark.parametrize(
    ("options", "paths"), [({}, [*PAGES[:5], "/docs"]), (PHONE, PAGES)], ids=["light", "dark phone"]
)
def test_pages_are_accessible_and_fit_the_screen(reader, options, paths):
    with reader(**options) as page:
        for path in paths:
            page.goto(path)
            found = Axe().run(page).response["violations"]
            assert not [(v["id"], v["nodes"][0]["html"]) for v in found], path
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
