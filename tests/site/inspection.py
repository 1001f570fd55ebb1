"""Open a page as a reader would, and list what is wrong with it."""

import re
import urllib.error
import urllib.request
from functools import cache
from urllib.parse import unquote, urldefrag

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 900}
OPEN_EVERYTHING = "document.querySelectorAll('article details').forEach(d => d.open = true)"
BROKEN_MATHS = """() => [
    ...document.querySelectorAll("[data-mjx-error], mjx-container [fill=red]"),
    ...[...document.querySelectorAll(".math")].filter(m => !m.querySelector("mjx-container")),
].map(element => (element.closest(".math") ?? element).textContent)"""
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("pre, code, script, .math, .sig").forEach(element => element.remove());
    return article.textContent;
}"""
PIXELS = """async image => {
    image.loading = "eager";
    await image.decode();
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const { data } = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
    return new Uint8Array(await crypto.subtle.digest("SHA-1", data)).join();
}"""


def visit(browser, site, path, **options):
    """The open page, and a list that collects its problems. Nothing outside `site` is fetched."""
    page = browser.new_page(**{"viewport": PHONE} | options)
    problems = []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(site), refuse)
    page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
    page.on("response", lambda r: r.ok or problems.append(f"missing file: {r.url}"))
    page.goto(site + path)
    if options.get("java_script_enabled", True):
        page.evaluate("window.MathJax?.startup?.promise")
    return page, problems


def problems_of(browser, site, path):
    page, while_loading = visit(browser, site, path)
    problems = problems_on(page, site) + while_loading
    page.close()
    return problems


def problems_on(page, site):
    """What is wrong with an open page on a phone, beyond what `visit` collects."""
    page.set_viewport_size(PHONE)
    page.evaluate(OPEN_EVERYTHING)
    problems = [f"broken maths: {text}" for text in page.evaluate(BROKEN_MATHS)]
    raw = re.findall(r".{0,30}(?:\$|\*\*|\]\(|```|\\[a-z]{3}).{0,30}", page.evaluate(PROSE))
    problems += [f"raw markup: {text}" for text in raw]
    if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        problems.append("sideways scrolling")
    for address in set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")):
        if address.startswith("http://127.0.0.1") and not _leads_somewhere(address, site):
            problems.append(f"dead link: {address}")
    for figure in page.locator("figure.course-figure").all():
        picture = figure.locator("img")
        picture.evaluate(PIXELS)  # raises if it does not load
        for control in figure.locator(".control").all():
            if len({picture.evaluate(PIXELS) for _ in _work(control)}) < 2:
                problems.append(f"unchanged picture: {picture.get_attribute('alt')}")
    return problems


def _work(control):
    """Take a control to each end by keyboard, or pick each of its options."""
    for option in control.locator("[type=radio]").all():
        yield option.press("Space")
    for slider in control.locator("[type=range]").all():
        yield slider.press("Home")
        yield slider.press("End")
        slider.fill(slider.get_attribute("value"))  # at an extreme, other controls may not matter


def _leads_somewhere(address, site):
    document, anchor = urldefrag(address)
    text = _fetch(document) if document.startswith(site) else None
    return text is not None and (not anchor or f'id="{unquote(anchor)}"' in text)


@cache
def _fetch(address):
    try:
        return urllib.request.urlopen(address).read().decode(errors="replace")
    except urllib.error.HTTPError:
        return None
