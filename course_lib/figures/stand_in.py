"""The picture that a saved notebook shows in place of a widget whose kernel has gone.

JupyterLab always prefers a widget to the picture that is saved with it, and says "model not found"
when the widget is dead. So a hidden copy of the picture follows, and a style sheet swaps the two.
"""

import html

from course_lib._support.site_outputs import STAND_IN

LIVE = "course-live"  # the CSS class of a working widget

_DEAD = f".jp-OutputArea-child:not(:has(.{LIVE}))"
_STYLE = f"""<style>
{_DEAD}:has(+ * .{STAND_IN}) {{ display: none }}
{_DEAD} + * .{STAND_IN} {{ display: block !important }}
</style>"""


def stand_in(png: str, width: int, alt: str) -> str:
    """HTML for the output that directly follows the widget. `png` is in base 64."""
    return (
        f'{_STYLE}<img class="{STAND_IN}" style="display: none" width="{width}" '
        f'alt="{html.escape(alt)}" src="data:image/png;base64,{png}">'
    )
