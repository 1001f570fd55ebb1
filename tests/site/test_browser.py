"""The built site in Chromium."""

import os

import pytest
from playwright.sync_api import expect
from sphinx_external_toc.parsing import parse_toc_yaml

from tests.site.inspection import (
    DESKTOP,
    OPEN_EVERYTHING,
    PHONE,
    PIXELS,
    problems_of,
    problems_on,
    visit,
)
from tests.support import COURSE, ROOT, need, one_page_course, run, serving

PAGES = [f"{name}.html" for name in parse_toc_yaml(ROOT / "_toc.yml")]
CHAPTER = "book/02-nearest-neighbours.html"


@pytest.fixture(scope="module")
def site(built_course):
    with serving(built_course) as server:
        yield server + "_build/html/"  # a sub-path, as on GitHub Pages


@pytest.fixture(scope="module", params=PAGES)
def opened(request, browser, site):
    """Each page, loaded and typeset once for all the tests that look at every page."""
    page, problems = visit(browser, site, request.param)
    yield page, problems
    page.close()


def test_the_page_has_no_problems(opened, site):
    page, collected = opened
    assert problems_on(page, site) + collected == []


def test_each_kind_of_problem_is_noticed(browser, tmp_path):
    course = one_page_course(
        tmp_path,
        "from course_lib.figures import explore, figure\nexplore(lambda k: figure()[0], k=[1, 2])",
        r"md:$\nosuchcommand$ and a stray ** here",
        'md:<div style="width: 900px"><a href="gone.html">gone</a></div>',
        'md:<div><img src="../../outside.png"><img src="gone.png"><script>oops()</script></div>',
    )
    run(*COURSE, "build", cwd=course)
    with serving(course / "_build") as server:
        problems = problems_of(browser, server + "html/", "book/index.html")
    assert {problem.partition(":")[0] for problem in problems} == {
        "outside request",
        "missing file",
        "script error",
        "broken maths",
        "raw markup",
        "sideways scrolling",
        "dead link",
        "unchanged picture",
    }


@pytest.mark.parametrize(
    ("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone-dark"]
)
def test_axe_finds_nothing_serious(opened, viewport, scheme):
    axe = need(os.environ.get("COURSE_TEST_AXE"), "axe.min.js in COURSE_TEST_AXE")
    page, _ = opened
    page.evaluate(OPEN_EVERYTHING)
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=scheme)
    expect(page.locator("html")).to_have_attribute("data-theme", scheme)
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=axe)
    page.wait_for_timeout(600)  # the theme waits before making scrolling boxes focusable
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
    serious = [v for v in found if v["impact"] in ("serious", "critical")]
    assert [(v["id"], node["html"][:150]) for v in serious for node in v["nodes"][:3]] == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_page_opens_in_the_readers_colours(browser, site, scheme):
    page, _ = visit(browser, site, "book/credits.html", color_scheme=scheme)
    assert page.get_attribute("html", "data-theme") == scheme


def test_the_site_works_from_disk(browser, built_course):
    site = (built_course / "_build/html").as_uri() + "/"
    page, problems = visit(browser, site, CHAPTER)
    figure = page.locator("figure.explore").first
    before = figure.locator("img").screenshot()
    figure.locator("[type=range]").first.press("End")
    figure.locator("img").evaluate("image => image.decode()")
    assert figure.locator("img").screenshot() != before
    assert page.locator("mjx-container").count() > 0 and problems == []


def test_the_first_frame_shows_without_javascript(browser, site):
    page, _ = visit(browser, site, "book/index.html", java_script_enabled=False)
    assert page.locator("figure.explore img").evaluate("image => image.naturalWidth") > 0
    expect(page.locator("figure.explore input")).to_be_disabled()


def test_frames_load_only_when_wanted_and_a_tap_picks_one(browser, site):
    page, _ = visit(browser, site, "book/index.html", has_touch=True)
    fetched = "performance.getEntriesByType('resource').filter(r => r.name.includes('_frames'))"
    picture = page.locator("figure.explore img")
    before = picture.evaluate(PIXELS)
    assert page.evaluate(f"{fetched}.length") == 1
    page.locator("figure.explore input").tap()
    assert picture.evaluate(PIXELS) != before


def test_play_starts_over_and_stops_at_the_last_step(browser, site):
    page, _ = visit(browser, site, "book/index.html")
    page.clock.install()
    slider, button = page.locator("figure.explore input"), page.locator("figure.explore button")
    button.click()
    assert int(slider.input_value()) < 5 and button.inner_text() == "Pause"
    page.clock.run_for(60_000)
    assert slider.input_value() == slider.get_attribute("max") and button.inner_text() == "Play"


def test_choices_and_solutions_unfold(browser, site):
    page, _ = visit(browser, site, CHAPTER)
    for kind, words in [("wrong", "No."), ("right", "Yes."), ("solution", "")]:
        details = page.locator(f"details.{kind}").first
        body = details.locator("> :not(summary)", has_text=words).first
        expect(body).to_be_hidden()
        details.locator("> summary").click()
        expect(body).to_be_visible()


def test_terms_link_to_the_glossary_and_names_to_the_api(browser, site):
    page, _ = visit(browser, site, CHAPTER)
    assert page.locator("article a[href^='glossary.html#term-']").count() >= 5
    assert page.locator("article a[href^='api.html#']").count() >= 2


def test_search_finds_a_chapter(browser, site):
    page, problems = visit(browser, site, "search.html?q=hinge", viewport=DESKTOP)
    expect(page.locator("#search-results a[href*='04-losses']").first).to_be_visible()
    assert problems == []


def test_the_phone_menu_opens(browser, site):
    page, _ = visit(browser, site, CHAPTER, has_touch=True)
    page.locator("button.primary-toggle:visible").tap()
    expect(page.locator("nav.bd-links a[href='04-losses.html']")).to_be_in_viewport()
