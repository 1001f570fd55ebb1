"""Run a page in JupyterLab, save it and open it again: each figure shows one picture."""

import sys

from playwright.sync_api import expect

from tests.site.jupyterlab import (
    PATIENCE_MS,
    move_first_slider,
    open_notebook,
    run_all,
    running_lab,
)
from tests.support import SLIDER, write_page


def expect_one_picture(page, kind):
    expect(page.locator(f".jp-OutputArea img{kind}")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(1)


def test_a_saved_slider_works_with_its_kernel_and_is_a_picture_without(browser, tmp_path):
    path = tmp_path / "work/page.ipynb"
    write_page(path, SLIDER)
    command = [sys.executable, "-m", "jupyterlab"]
    with running_lab(command, path.parent, tmp_path / "jupyter") as address:
        page = open_notebook(browser, address(path.name))
        run_all(page)
        expect_one_picture(page, ".widget-image")
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        page.close()

        page = open_notebook(browser, address(path.name))
        move_first_slider(page)
        expect_one_picture(page, ".widget-image")
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        page.close()

        page = open_notebook(browser, address(path.name))
        complaint = page.get_by_text("model not found")
        expect(complaint).to_be_attached(timeout=PATIENCE_MS)
        expect(complaint).to_be_hidden()
        expect_one_picture(page, ".course-stand-in")
        page.close()

        # Changed outside this Jupyter, as on another computer, it is no longer trusted.
        path.write_text(path.read_text().replace("# Page", "# Copy"))
        expect_one_picture(open_notebook(browser, address(path.name)), ":not([class])")
