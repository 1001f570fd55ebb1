"""Notebooks as people save, edit and mix them up."""

import copy
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_tools.grading.engine import NeedsAttention, OtherAssignment, grade, inspect, submission
from tests.grading.engine.tiny import DOUBLE, FULL, SLOPE, SOFTMAX, Copy, points, solved

WRONG_DOUBLE = "def double(x):\n    return x"


def test_right_wrong_and_blank(tiny):
    right = grade(pickle.loads(pickle.dumps(tiny)), bytes(solved(tiny)))
    assert (points(right), right.notes) == (FULL, ())
    assert [verdict.task for verdict in right.verdicts] == ["Doubling", "Softmax", "Slopes"]
    assert [(w.text, w.max_points, w.answered) for w in right.written] == [
        ("It would overflow.", 3, True)
    ]
    wrong = grade(tiny, bytes(solved(tiny, double=WRONG_DOUBLE)))
    assert points(wrong) == FULL | {"test_double": 0}
    blank = grade(tiny, bytes(Copy(tiny)))
    assert (blank.auto_score, blank.written[0].answered) == (0, False)
    assert {verdict.code for verdict in blank.verdicts} == {"not-answered"}


def strip_metadata(notebook):
    for cell in notebook.cells:
        cell["metadata"] = {}


def strip_ids_too(notebook):
    strip_metadata(notebook)
    for cell in notebook.cells:
        del cell["id"]


def renumber(notebook):
    strip_metadata(notebook)
    for number, cell in enumerate(notebook.cells):
        cell["id"] = str(number)


def move_ids_as_colab_does(notebook):
    for cell in notebook.cells:
        cell["metadata"] = {"id": cell.pop("id")}


def use_another_kernel(notebook):
    notebook.metadata["kernelspec"] = {"name": "conda-env-ml-py"}


def use_crlf_in_cells(notebook):
    for cell in notebook.cells:
        cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)


def delete_all_but_answers(notebook):
    notebook.cells = [notebook[name] for name in ("double", "softmax", "slope", "why")]


def leave_junk_in_outputs(notebook):
    notebook["double"]["outputs"] = [{"output_type": "unheard-of"}]


@pytest.mark.parametrize(
    "edit",
    [
        strip_metadata,
        strip_ids_too,
        renumber,
        move_ids_as_colab_does,
        use_another_kernel,
        use_crlf_in_cells,
        delete_all_but_answers,
        leave_junk_in_outputs,
    ],
)
def test_an_editor_changes_neither_grade_nor_fingerprint(tiny, edit):
    notebook, blank = solved(tiny), Copy(tiny)
    before = inspect(tiny, bytes(notebook))
    edit(notebook)
    edit(blank)
    graded = grade(tiny, bytes(notebook))
    assert (points(graded), graded.written[0].text) == (FULL, "It would overflow.")
    assert inspect(tiny, bytes(notebook)) == before
    assert not before.untouched and inspect(tiny, bytes(blank)).untouched
    assert not grade(tiny, bytes(blank)).written[0].answered


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_byte_order_marks_and_crlf(tiny, encoding):
    text = json.dumps(
        json.loads(bytes(solved(tiny, why="Ça déborde"))), ensure_ascii=False, indent=1
    )
    graded = grade(tiny, text.replace("\n", "\r\n").encode(encoding))
    assert (points(graded), graded.written[0].text) == (FULL, "Ça déborde")


def test_different_answers_have_different_fingerprints(tiny):
    copies = [solved(tiny), solved(tiny, why="No."), solved(tiny, double=WRONG_DOUBLE)]
    copies.append(solved(tiny).add("helper = 1"))
    assert len({inspect(tiny, bytes(each)).fingerprint for each in copies}) == 4


@pytest.mark.parametrize(
    ("first", "second", "score"), [(WRONG_DOUBLE, DOUBLE, 1), (DOUBLE, WRONG_DOUBLE, 0)]
)
@pytest.mark.parametrize("with_test", [False, True])
def test_duplicated_cells_run_top_to_bottom(tiny, first, second, score, with_test):
    notebook = solved(tiny, double=first)
    at = notebook.cells.index(notebook["double"])
    duplicates = copy.deepcopy(notebook.cells[at : at + 1 + with_test])
    notebook["double"]["source"] = second
    notebook.cells[at:at] = duplicates
    assert points(grade(tiny, bytes(notebook))) == FULL | {"test_double": score}


def test_a_later_cell_does_not_spoil_an_earlier_task(tiny):
    notebook = solved(tiny).add(WRONG_DOUBLE, after="test_double")
    assert points(grade(tiny, bytes(notebook))) == FULL


@pytest.mark.parametrize(
    "tamper",
    [
        lambda cell: cell.update(source="", id="x", metadata={}),
        lambda cell: cell.update(source="pass"),
        lambda cell: cell.update(cell_type="markdown"),
        lambda cell: cell["metadata"].update(tags=["skip-execution", "raises-exception"]),
        lambda cell: cell["metadata"]["nbgrader"].update(points=100, solution=True),
    ],
)
def test_the_instructors_tests_run_whatever_became_of_them(tiny, tamper):
    for answer, score in ((DOUBLE, 1), (WRONG_DOUBLE, 0)):
        notebook = solved(tiny, double=answer)
        tamper(notebook["test_double"])
        assert points(grade(tiny, bytes(notebook))) == FULL | {"test_double": score}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data())
def test_cells_may_be_moved_and_the_instructors_deleted(tiny, data):
    notebook = solved(tiny)
    answers = [notebook[name] for name in ("double", "softmax", "slope", "why")]
    kept = [cell for cell in notebook.cells if cell in answers or data.draw(st.booleans())]
    notebook.cells = data.draw(st.permutations(kept))
    assert points(grade(tiny, bytes(notebook))) == FULL


@pytest.mark.parametrize("where", ["added", "setup", "test_double"])
def test_helpers_and_imports_work_wherever_they_are_typed(tiny, where):
    helper = "\nimport math\ndef power(s):\n    return math.e ** s"
    notebook = solved(tiny, softmax=SOFTMAX.replace("np.exp", "power"))
    if where == "added":
        notebook.add(helper)
    else:
        notebook[where]["source"] += helper
    assert points(grade(tiny, bytes(notebook))) == FULL


def test_all_answers_in_one_cell_of_a_new_notebook(tiny):
    notebook = Copy(tiny)
    notebook.cells = [new_code_cell("\n".join([DOUBLE, SOFTMAX, SLOPE]))]
    assert points(grade(tiny, bytes(notebook))) == FULL


def test_an_answer_typed_below_its_stub_counts(tiny):
    notebook = Copy(tiny).add(DOUBLE, after="double").add("Overflow.", "why", new_markdown_cell)
    graded = grade(tiny, bytes(notebook))
    assert (graded.auto_score, graded.written[0].text) == (1, "Overflow.")
    assert not inspect(tiny, bytes(notebook)).untouched


def another_assignment(tiny):
    notebook = Copy(tiny)
    others = [new_code_cell(f"def {name}(x): pass") for name in ("vote", "cosine", "double")]
    for cell in others:
        cell.metadata.nbgrader = {"grade_id": cell.source[4:8]}
    notebook.cells = [notebook["setup"], *others]
    return bytes(notebook)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda tiny: bytes(solved(tiny))[:900], "cut short"),
        (lambda tiny: b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "a PDF"),
        (lambda tiny: b"<!DOCTYPE html>", "a web page"),
        (lambda tiny: DOUBLE.encode(), "a script"),
        (lambda tiny: b"", "is empty"),
        (lambda tiny: b"[1]", "not a Jupyter notebook"),
        (lambda tiny: b'{"cells": [7]}', "cell 1"),
        (lambda tiny: b'{"cells":' + b"[" * 100_000, "nested too deeply"),
        (lambda tiny: json.dumps({"cells": [{"source": ""}] * 2001}).encode(), "2,000 cells"),
        (lambda tiny: bytes(solved(tiny).add("#" * 10**6)), "characters of code"),
        (lambda tiny: bytes(solved(tiny, why="a " * 10**6)), "characters of text"),
    ],
)
def test_other_files_need_attention(tiny, make, cause):
    for read in (inspect, grade):
        with pytest.raises(NeedsAttention, match=cause) as refusal:
            read(tiny, make(tiny))
        assert not isinstance(refusal.value, OtherAssignment)


def test_another_assignment_is_told_from_a_damaged_file(tiny):
    for read in (inspect, grade):
        with pytest.raises(OtherAssignment, match="another assignment"):
            read(tiny, another_assignment(tiny))


def test_an_oversized_file_needs_attention(tiny, monkeypatch):
    monkeypatch.setattr(submission, "MAX_NOTEBOOK_BYTES", 100)
    with pytest.raises(NeedsAttention, match="larger than"):
        inspect(tiny, bytes(solved(tiny)))
