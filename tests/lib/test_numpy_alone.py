"""A browser has NumPy, no other package, and no threads."""

import subprocess
import sys

import pytest

NO_PACKAGES = """
class Refuser:
    def find_spec(self, name, path=None, target=None):
        package = name.partition(".")[0]
        if package not in {"numpy", "course_lib", *sys.stdlib_module_names}:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

sys.meta_path.insert(0, Refuser())
"""
NO_THREADS = """
def refuse(self):
    raise RuntimeError("can't start new thread")

threading.Thread.start = refuse
"""
# Large enough that each routine would share out its work, if it could.
MATHEMATICS = """
import numpy as np

import course_lib as cl
from course_lib.checks import observe

data = cl.load("sample")
X, y = data.X_train, data.y_train
for model in (
    cl.KNearestNeighbors(),
    cl.LinearClassifier(steps=30, batch_size=1024),
    cl.TwoLayerNetwork(20, steps=60),
):
    assert model.fit(X, y).score(X[:2700], y[:2700]) > 0.7
assert cl.cross_validate_k(X[:1000], y[:1000], [1, 3]).min() > 0.6
assert cl.BagOfWords().fit(X).transform(X[:200]).shape == (200, 64)
assert cl.nuisances.rotate(X[0], 90).tolist() == np.rot90(X[0]).tolist()
assert observe(cl.flatten, X).result.shape == (6000, 784)
"""


@pytest.mark.parametrize("limits", [NO_PACKAGES, NO_THREADS], ids=["no packages", "no threads"])
def test_the_mathematics_the_checks_and_the_sample_work(limits, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2" if limits == NO_THREADS else "1")
    program = f"import sys, threading\n{limits}{MATHEMATICS}"
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")
