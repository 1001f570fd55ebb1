import base64
import io
import sys

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from course_lib.figures import Control, Question, display, figure, log_range, right, wrong
from course_lib.figures.controls import settings_for
from course_lib.figures.frames import all_frames, draw_frame
from course_lib.figures.widgets import live_figure
from tests.support import ROOT, run


def swatch(level=20, channel="green"):
    if level == 13:
        raise ArithmeticError("unlucky <level>")
    fig, _ = figure(height=0.5)
    fig.set_facecolor((level / 255, 0, 0) if channel == "red" else (0, level / 255, 0))
    return fig


def corner(encoded):
    return Image.open(io.BytesIO(encoded)).convert("RGB").getpixel((0, 0))


def made_by(make, controls):
    settings = settings_for(swatch, controls)
    return make(swatch, settings, draw_frame(swatch, settings, [s.start for s in settings]))


def live(**controls):
    return made_by(live_figure, controls)


def test_the_library_loads_without_matplotlib_or_widgets():
    code = "import sys, course_lib; print({'matplotlib', 'ipywidgets'} & set(sys.modules))"
    assert run(sys.executable, "-c", code, cwd=ROOT).strip() == "set()"


def test_frames_cover_every_combination_with_the_last_control_fastest():
    page = made_by(all_frames, {"level": [10, 20, 30], "channel": ["red", "green"]})
    colours = [corner(base64.b64decode(frame)) for frame in page["frames"]]
    assert colours == [c for level in (10, 20, 30) for c in ((level, 0, 0), (0, level, 0))]
    assert [(c["start"], c["slider"]) for c in page["controls"]] == [(1, True), (1, False)]


def test_widgets_redraw_and_play_moves_the_slider():
    row, buttons, picture, _ = live(
        level=Control([10, 20, 30], play=True), channel=["red", "green"]
    ).children
    assert corner(picture.value) == (0, 20, 0)
    row.children[1].value = 2
    buttons.index = 0
    assert corner(picture.value) == (30, 0, 0)


def test_an_error_under_a_widget_is_shown_as_text_and_then_cleared():
    slider, _, problem = live(level=[13, 20]).children
    slider.index = 0
    assert "unlucky &lt;level&gt;" in problem.value and "13" in problem.value
    slider.index = 1
    assert problem.value == ""


def test_a_notebook_gets_a_widget_with_a_still_picture_behind_it(monkeypatch):
    shown = []
    monkeypatch.setattr(display, "display", lambda bundle, **_: shown.append(bundle))
    display.explore(swatch, level=[10, 20], caption="Green.", alt='A "green" bar')
    assert set(shown[0]) == {"text/plain", "image/png", display.WIDGET_TYPE}
    assert corner(base64.b64decode(shown[0]["image/png"])) == (0, 20, 0)
    stand_in = BeautifulSoup(shown[1]["text/html"], "html.parser").img
    assert stand_in["src"].endswith(shown[0]["image/png"]) and stand_in["alt"] == 'A "green" bar'
    assert shown[2] == {"text/markdown": "Green."}


def test_log_range_has_equal_ratios_and_readable_values():
    assert log_range(1e-3, 10, 5) == [0.001, 0.01, 0.1, 1, 10]
    np.testing.assert_allclose(log_range(2, 700, 9), np.geomspace(2, 700, 9), rtol=5e-3)


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"levle": [1, 2]}, "under the same name"),
        ({"level": 5}, "list or range"),
        ({"level": []}, "between 2 and"),
        ({"level": range(10**12)}, "between 2 and"),
        ({"channel": ["red", "blue"]}, "not one of its values"),
        ({"level": range(100), "channel": ["red", "green"]}, "100 x 2 = 200 frames"),
    ],
)
def test_unusable_controls_are_explained(controls, message):
    with pytest.raises((TypeError, ValueError), match=message):
        made_by(all_frames, controls)


def test_a_drawing_function_must_return_its_figure():
    with pytest.raises(TypeError, match="return fig"):
        display.explore(lambda k: None, k=[1, 2])


def test_a_question_needs_exactly_one_right_choice():
    with pytest.raises(ValueError, match="one right"):
        Question("?", wrong("a", "b"), wrong("c", "d"))
    with pytest.raises(ValueError, match="one right"):
        Question("?", right("a", "b"), right("c", "d"))
