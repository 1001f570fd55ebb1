"""A figure's frames are skipped only when drawing them again would change nothing."""

import matplotlib
import pytest

from course_lib._support.site_outputs import DRAWN_FIGURES
from course_lib.figures import style
from course_lib.figures.controls import settings_for
from course_lib.figures.frames import all_frames, draw_frame

# The first frame never calls `shade`, so it cannot give a change away.
NOTEBOOK = """
import functools, matplotlib, numpy as np
from course_lib.figures import figure, style
levels, unrelated = np.array([0.1, 0.2]), 1
def shade(k):
    return levels[k]
{change}
def draw(k=0):
    fig, _ = figure(height=1)
    fig.set_facecolor(str(k and shade(k)))
    return fig
"""


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setenv(DRAWN_FIGURES, str(tmp_path))
    monkeypatch.setattr(style, "INK", style.INK)  # to be put back
    monkeypatch.chdir(tmp_path)

    def build(change=""):
        cells = {"__name__": "__main__"}
        with matplotlib.rc_context():
            exec(NOTEBOOK.format(change=change), cells)
            settings = settings_for(cells["draw"], {"k": [0, 1]})
            figure = all_frames(cells["draw"], settings, draw_frame(cells["draw"], settings, [0]))
        if "fingerprint" in figure:
            (tmp_path / figure["fingerprint"]).touch()
        return figure

    return build


def test_a_change_that_the_figure_does_not_reach_draws_nothing(build):
    assert "frames" in build()
    assert "frames" not in build("unrelated = 2\n\n\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "levels[1] = 0.3"),
        ("", "def shade(k): return levels[k] * 2"),
        ("def shade(k, by=1): return k / by", "def shade(k, by=2): return k / by"),
        *(
            (template.format(1), template.format(2))
            for template in [
                "shade = (lambda by: lambda k: k / by)({})",
                "by = {}\ndef shade(k): return sum([1 / by for _ in range(k)])",
                "by = {}\nshade = functools.partial(lambda k: k / by)",
                "by = {}\nshade = functools.cache(lambda k: k / by)",
                "by = {}\ndef shade(k): return k / globals()['by']",
                "class Of:\n    by = {}\ndef shade(k): return k / Of.by",
                "np.save('by', {})\ndef shade(k): return k / np.load('by.npy')",
                "np.random.seed({})\ndef shade(k): return np.random.rand()",
                "style.INK = '{}'\ndef shade(k): return k / int(style.INK)",
                "matplotlib.rc('lines', lw={})\n"
                "def shade(k): return k / matplotlib.rcParams['lines.linewidth']",
            ]
        ),
    ],
)
def test_whatever_changes_a_later_frame_draws_it_again(build, before, after):
    old, new = build(before)["frames"], build(after)["frames"]
    assert old[0] == new[0] and old[1] != new[1]


@pytest.mark.parametrize(
    "effect", ["levels[0] += 1", "global unrelated; unrelated += 1", "rng.random()", "print(k)"]
)
def test_a_function_with_an_effect_runs_every_time(build, effect):
    change = f"rng = np.random.default_rng(0)\ndef shade(k):\n    {effect}\n    return 0.5"
    assert "frames" in build(change) and "frames" in build(change)
