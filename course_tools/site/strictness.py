"""Fail the build on Sphinx's warnings. Its own switch stops at the first, with a traceback."""

import logging
from pathlib import Path

from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.util.logging import NAMESPACE, WarningStreamHandler


class WarningWatch(logging.Filter):
    """Notices each warning that Sphinx prints, and so none that `suppress_warnings` names."""

    def __init__(self) -> None:
        super().__init__()
        self.has_warned = False
        for handler in logging.getLogger(NAMESPACE).handlers:
            if isinstance(handler, WarningStreamHandler):
                handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        self.has_warned = True
        return True

    def fail_if_warned(self, app: Sphinx, error: Exception | None) -> None:
        if self.has_warned and not error:
            # Otherwise the next build would not read these pages again, and would pass.
            Path(app.doctreedir, ENV_PICKLE_FILENAME).unlink(missing_ok=True)
            raise SystemExit("\nWarnings count as errors. Mend those above, and build again.")
