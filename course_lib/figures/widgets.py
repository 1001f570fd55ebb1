"""Sliders under a running kernel: ipywidgets that redraw a picture."""

import html
import traceback
from collections.abc import Sequence
from functools import lru_cache

import ipywidgets
from PIL import Image

from course_lib.figures.controls import Setting
from course_lib.figures.frames import MAX_FRAMES, Draw, draw_frame, encode, screen_width
from course_lib.figures.stand_in import LIVE

PLAY_INTERVAL_MS = 500


def live_figure(draw: Draw, settings: Sequence[Setting], first: Image.Image) -> ipywidgets.VBox:
    """The controls, above a picture that starts as `first`."""
    layout = {"width": f"{screen_width(first)}px", "max_width": "100%"}
    picture = ipywidgets.Image(value=_png(first), format="png", layout=layout)
    problem = ipywidgets.HTML()
    selectors = [_selector(setting) for setting in settings]

    @lru_cache(MAX_FRAMES)
    def frame(position: tuple[int, ...]) -> bytes:
        return _png(draw_frame(draw, settings, position))

    def redraw(change: object) -> None:
        try:
            picture.value = frame(tuple(selector.index for selector in selectors))
            problem.value = ""
        except Exception as error:  # Jupyter would hide it in its log
            message = "".join(traceback.format_exception_only(error))
            problem.value = f"<pre>{html.escape(message)}</pre>"

    rows = []
    for setting, selector in zip(settings, selectors, strict=True):
        selector.observe(redraw, "index")
        rows.append(_with_play_button(selector) if setting.play else selector)
    box = ipywidgets.VBox([*rows, picture, problem])
    box.add_class(LIVE)
    return box


def _png(picture: Image.Image) -> bytes:
    return encode(picture, "png", compress_level=1)


def _selector(setting: Setting) -> ipywidgets.Widget:
    kind = ipywidgets.SelectionSlider if setting.is_slider else ipywidgets.ToggleButtons
    return kind(
        options=[(text, index) for index, text in enumerate(setting.texts)],
        index=setting.start,
        description=setting.label,
        style={"description_width": "initial"},
        layout={"width": "520px", "max_width": "100%"},
    )


def _with_play_button(slider: ipywidgets.SelectionSlider) -> ipywidgets.HBox:
    play = ipywidgets.Play(slider.index, max=len(slider.options) - 1, interval=PLAY_INTERVAL_MS)
    ipywidgets.link((play, "value"), (slider, "index"))
    return ipywidgets.HBox([slider, play])
