"""How a test fails: what `Check` and its results have in common."""

from typing import NoReturn

import numpy as np

from course_lib.checks.mistake import Mistake
from course_lib.checks.sections import Section


class Judge:
    """Raises the `Mistake`s of one task's test, and remembers the results that passed."""

    def __init__(self, section: Section) -> None:
        self.section = section
        self.hidden = False
        self.passed_values: dict[str, list[np.ndarray]] = {}

    def at_least(self, share: float, bar: float, what: str, case: str = "") -> None:
        """Require a share between 0 and 1, such as an accuracy, to reach `bar`."""
        if not share >= bar:
            hint = f"Your {what} is {share:.1%}, and a right answer reaches {bar:.1%} or more."
            self.fail("accuracy", hint, case=case)

    def require(
        self, condition: object, code: str, hint: str, section: Section | None = None
    ) -> None:
        """Fail with this diagnosis unless `condition` is true."""
        if not condition:
            self.fail(code, hint, section)

    def fail(
        self, code: str, hint: str, section: Section | None = None, case: str = ""
    ) -> NoReturn:
        if case:
            hint = f"Tried on {case}. {hint}"
        raise Mistake(hint, code, section or self.section) from None
