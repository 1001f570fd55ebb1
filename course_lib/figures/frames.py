"""Figures as pictures, including every picture that a set of sliders can show."""

import base64
import io
import itertools
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from course_lib._support.site_outputs import DRAWN_FIGURES
from course_lib.figures.controls import Setting
from course_lib.figures.fingerprint import fingerprint, other_inputs

DPI = 150
SCREEN_DPI = 100  # pictures are shown at two thirds of their size, so that they stay sharp
MAX_FRAMES = 150

Draw = Callable[..., Figure]


def rasterize(fig: Figure) -> Image.Image:
    if not isinstance(fig, Figure):
        raise TypeError(
            f"Expected a matplotlib Figure, got {type(fig).__name__}. "
            "End the drawing function with `return fig`."
        )
    if fig.canvas.manager is not None:
        from matplotlib import pyplot

        pyplot.close(fig)  # or Jupyter would show it a second time
    fig.set_dpi(DPI)
    pixels, size = FigureCanvasAgg(fig).print_to_buffer()
    return Image.frombuffer("RGBA", size, pixels).convert("RGB")


def draw_frame(draw: Draw, settings: Sequence[Setting], position: Sequence[int]) -> Image.Image:
    """The picture with each control at the given index."""
    arguments = {s.name: s.values[index] for s, index in zip(settings, position, strict=True)}
    try:
        return rasterize(draw(**arguments))
    except Exception as error:
        if arguments:
            error.add_note(f"This happened while drawing the frame for {arguments}.")
        raise


def encode(picture: Image.Image, format: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, format, **options)
    return buffer.getvalue()


def screen_width(picture: Image.Image) -> int:
    return picture.width * SCREEN_DPI // DPI


def all_frames(draw: Draw, settings: Sequence[Setting], first: Image.Image) -> dict[str, Any]:
    """What a page needs to work the controls without Python. The last control runs fastest."""
    counts = [len(setting.values) for setting in settings]
    if math.prod(counts) > MAX_FRAMES:
        raise ValueError(
            f"These controls make {' x '.join(map(str, counts))} = {math.prod(counts)} frames, and "
            f"a figure on the site may have {MAX_FRAMES}. Use fewer values, or split the figure."
        )
    return _new_or_known_frames(draw, settings, first) | {
        "width": screen_width(first),
        "height": first.height * SCREEN_DPI // DPI,
        "controls": [
            {
                "label": s.label,
                "texts": s.texts,
                "start": s.start,
                "slider": s.is_slider,
                "play": s.play,
            }
            for s in settings
        ],
    }


def _new_or_known_frames(
    draw: Draw, settings: Sequence[Setting], first: Image.Image
) -> dict[str, Any]:
    """The `frames`, the `fingerprint` under which the build has them already, or both."""
    folder = os.environ.get(DRAWN_FIGURES)
    if not (folder and settings):
        return {"frames": _draw_frames(draw, settings, first)}
    inputs = (draw, settings, first.size, first.tobytes())
    before = fingerprint(*inputs)
    if before and Path(folder, before).exists():
        return {"fingerprint": before}
    with other_inputs() as others:
        frames = _draw_frames(draw, settings, first)
    # If drawing changes a value, later cells may rely on that, so it must happen in every run.
    can_be_skipped = before and not others and fingerprint(*inputs) == before
    return {"frames": frames, "fingerprint": before} if can_be_skipped else {"frames": frames}


def _draw_frames(draw: Draw, settings: Sequence[Setting], first: Image.Image) -> list[str]:
    """Each frame as WebP, in base 64."""
    frames, sizes = [], set()
    start = tuple(setting.start for setting in settings)  # where `first` was drawn
    for position in itertools.product(*(range(len(setting.values)) for setting in settings)):
        picture = first if position == start else draw_frame(draw, settings, position)
        sizes.add(picture.size)
        webp = encode(picture, "webp", lossless=True, method=1, quality=25)
        frames.append(base64.b64encode(webp).decode())
    if len(sizes) > 1:
        raise ValueError(f"The frames differ in size, {sorted(sizes)}. Give them all one height.")
    return frames
