"""Random weeks against a plain model: each student ends with their own latest work and marks."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from course_tools.grading import batch, pipeline
from course_tools.grading.record.gradebook import OLD_COMMENT

pytestmark = pytest.mark.slow

NAMES = ["Same Name", "Same Name", "Élève Un", "Student Four"]
PEOPLE = range(len(NAMES))
people = st.sampled_from(PEOPLE)
groups = st.sets(people, min_size=1)
# Often one namesake without the other, so that one takes the other's place.
rosters = st.sampled_from([{0, 2}, {1, 2}]) | groups
# Which of the last two downloads are graded, and in which order.
orders = st.sampled_from([[-1], [-1, -2], [-2, -1], []])
# Whether the code is right, and which written answer goes with it.
versions = st.tuples(st.booleans(), st.integers(0, 1))


def account(person):
    return 4 - person  # so that every number is also another student's own id


class Canvas:
    dated = True
    upload, id_column, score_column = "canvas.csv", "ID", "tiny"

    def files(self, person, attempt, work):
        name = "".join(reversed(NAMES[person].lower().split()))
        return {f"{name}_{account(person)}_{100 + attempt}_tiny.ipynb": work}

    def roster(self, enrolled):
        rows = (f"{NAMES[p]},{account(p)},{p + 1},A\n" for p in enrolled)
        return "Student,ID,SIS User ID,Section\n" + "".join(rows)

    def uploaded_as(self, person):
        return str(account(person))


class Moodle:
    dated = True
    upload, id_column, score_column = "moodle.csv", "Identifier", "Grade"

    def files(self, person, attempt, work):
        return {f"{NAMES[person]}_{account(person)}_assignsubmission_file/tiny.ipynb": work}

    def roster(self, enrolled):
        rows = (f"Participant {account(p)},{NAMES[p]},{p + 1}\n" for p in enrolled)
        return "Identifier,Full name,ID number\n" + "".join(rows)

    def uploaded_as(self, person):
        return f"Participant {account(person)}"


class Folders:
    dated = False
    upload, id_column, score_column = "canvas.csv", "SIS Login ID", "tiny"

    def files(self, person, attempt, work):
        return {f"s{person}/hw_2_2026_tiny.ipynb": work, f"s{person}/.DS_Store": ""}

    def roster(self, enrolled):
        return "id,name,email\n" + "".join(f"s{p},{NAMES[p]},{p}@example.org\n" for p in enrolled)

    def uploaded_as(self, person):
        return f"s{person}"


@dataclass
class Model:
    """What should be known of one student."""

    version: tuple
    date: int
    mark: int | None = None  # None also once the answer has changed
    comment: str = ""

    def take(self, version):
        if version[1] != self.version[1]:
            self.mark = None
            self.comment = self.comment and OLD_COMMENT + self.comment.removeprefix(OLD_COMMENT)
        self.version = version

    @property
    def score(self):
        return "" if self.mark is None else str((5 if self.version[0] else 2) + self.mark)


class Week(RuleBasedStateMachine):
    def __init__(self, tiny, lms, gradebook):
        super().__init__()
        self.tiny, self.lms, self.clock = tiny, lms, count(1)
        for folder in ("submitted", "autograded", "receipts", "results"):
            shutil.rmtree(tiny.root / "assignments" / folder, ignore_errors=True)
        shutil.copy(gradebook, tiny.root / "assignments")
        self.attempts, self.downloads, self.model = {}, [], {}
        self.roster, self.ever_listed, self.exported = None, set(), False

    def work(self, person, version):
        return self.tiny.work(square="x * x" if version[0] else "0", why=f"{person}: {version[1]}")

    def id_of(self, person):
        """Found by the work itself, so that the product's own matching is not trusted."""
        work = self.work(person, self.model[person].version)
        found = (self.tiny.root / "assignments/submitted").glob("*/tiny/tiny.ipynb")
        [path] = [path for path in found if path.read_bytes() == work]
        return path.parents[1].name

    @initialize(first=st.tuples(*[versions] * len(NAMES)), enrolled=st.none() | rosters)
    def start(self, first, enrolled):
        """Every week has marks to lose."""
        self.hand_in(dict(enumerate(first)), graded=[])
        self.grade(self.downloads[0], enrolled, enrolled)
        self.mark(set(PEOPLE), 3)

    @rule(new=st.dictionaries(people, versions, min_size=1), graded=orders)
    def hand_in(self, new, graded):
        self.attempts |= {person: (next(self.clock), version) for person, version in new.items()}
        self.downloads.append((next(self.clock), dict(self.attempts)))
        for position in graded:
            self.grade(self.downloads[position], None, None)
            self.everyone_has_their_own()

    @rule(data=st.data(), part=st.none() | groups, enrolled=st.none() | rosters)
    def grade_a_download(self, data, part, enrolled):
        self.grade(data.draw(st.sampled_from(self.downloads)), part, enrolled)

    def grade(self, download, part, enrolled):
        hour, attempts = download
        roster = self.enrol(enrolled) if enrolled else None
        part = set(part or PEOPLE)
        if not self.lms.dated:
            # With a roster, an unknown folder is a stray. A first one alone looks like Canvas's.
            part = part & {*self.roster, *self.model} if self.roster else part
            part |= set() if self.roster or self.model else {0, 1}
            part = part or {min(self.roster)}
        elif isinstance(self.lms, Moodle) and self.roster:
            part |= {min(self.roster)}  # with no number in common, the worksheet is another's
        files = {}
        for person in sorted(part):
            attempt, version = attempts[person]
            files |= self.lms.files(person, attempt, self.work(person, version))
            model = self.model.setdefault(person, Model(version, hour))
            if hour >= model.date or not self.lms.dated:
                model.take(version)
                model.date = hour
        packed = (datetime(2026, 10, 1) + timedelta(hours=hour)).timetuple()[:6]
        self.tiny.grade(self.tiny.zip(files, packed=packed), roster=roster)
        self.exported = True

    @rule(enrolled=rosters)
    def change_the_roster(self, enrolled):
        self.tiny.grade(roster=self.enrol(enrolled))
        self.exported = True

    def enrol(self, enrolled):
        if isinstance(self.lms, Moodle) and self.model:
            enrolled = enrolled | {min(self.model)}
        self.ever_listed |= enrolled
        self.roster = enrolled
        return self.tiny.roster(self.lms.roster(sorted(enrolled)))

    @rule(marked=groups, mark=st.integers(0, 4))
    def mark(self, marked, mark):
        for person in sorted(marked & self.model.keys()):
            model = self.model[person]
            model.mark, model.comment = mark, f"For {person}, at {next(self.clock)}."
            self.tiny.mark(self.id_of(person), mark, model.comment)
        self.exported = False

    @precondition(lambda self: not self.exported)
    @rule()
    def export(self):
        self.tiny.export()
        self.exported = True

    @invariant()
    def everyone_has_their_own(self):
        if not self.exported:
            return
        tiny, lms, grades = self.tiny, self.lms, self.tiny.grades()
        assert len(grades) == len({*self.model, *(self.roster or ())})
        expected = {}
        with tiny.gradebook() as book:
            for person, model in self.model.items():
                key = self.id_of(person)
                assert grades[key]["score"] == model.score
                comment = book.find_comment("why", "tiny", "tiny", key).manual_comment
                assert (comment or "") == model.comment
                vouched = lms.dated and person not in self.ever_listed
                if model.score and (not self.roster or person in self.roster or vouched):
                    expected[lms.uploaded_as(person)] = model.score
        rows = tiny.table(lms.upload) if (tiny.results / lms.upload).exists() else []
        uploaded = [(row[lms.id_column], row[lms.score_column]) for row in rows]
        assert sorted(pair for pair in uploaded if pair[0]) == sorted(expected.items())


@pytest.mark.parametrize("lms", [Canvas(), Moodle(), Folders()], ids=lambda lms: type(lms).__name__)
def test_random_weeks(tiny, lms, empty_gradebook, monkeypatch):
    # Each notebook goes through the real engine once, so that a step takes milliseconds.
    monkeypatch.setattr(batch, "grade", cache(batch.grade))
    monkeypatch.setattr(pipeline, "_load", cache(pipeline._load))
    run_state_machine_as_test(
        lambda: Week(tiny, lms, empty_gradebook),
        settings=settings(
            max_examples=12,
            stateful_step_count=12,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
