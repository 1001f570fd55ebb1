"""CIFAR-10 and IDX files, and their download from a loopback server."""

import errno
import gzip
import hashlib
import io
import os
import shutil
import struct
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from course_lib import load
from course_lib.datasets import DataError, downloads
from tests.lib.datasets.support import (
    IMAGES,
    LABELS,
    assert_same,
)


def cifar_archive():
    planes = [IMAGES[..., channel].reshape(20, -1) for channel in range(3)]
    records = np.column_stack([LABELS, *planes])
    files = {
        "test_batch.bin": records[16:].tobytes(),
        "data_batch_2.bin": records[8:16].tobytes(),
        "readme.html": b"",
        "batches.meta.txt": b"this\nthat\n\n",
        "data_batch_1.bin": records[:8].tobytes(),
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, contents in files.items():
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}")
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return {"cifar-10-binary.tar.gz": packed.getvalue()}


def idx_files():
    files = {}
    for prefix, part in (("train", slice(16)), ("t10k", slice(16, 20))):
        for kind, array in (("images-idx3", IMAGES[part, :, :, 0]), ("labels-idx1", LABELS[part])):
            header = struct.pack(f">{array.ndim + 1}I", 2048 + array.ndim, *array.shape)
            files[f"{prefix}-{kind}-ubyte.gz"] = gzip.compress(header + array.tobytes())
    return files


@pytest.fixture(params=["cifar10", "fashion-mnist"])
def mirror(request, tmp_path, monkeypatch):
    """A loopback server standing in for a data set's home: (name, its folder, expected images)."""
    name, folder = request.param, tmp_path / "served"
    files = cifar_archive() if name == "cifar10" else idx_files()
    assert files.keys() == downloads.DOWNLOADS[name].checksums.keys()
    folder.mkdir()
    for file, contents in files.items():
        (folder / file).write_bytes(contents)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    local = replace(
        downloads.DOWNLOADS[name],
        address=f"http://127.0.0.1:{server.server_port}/",
        checksums={file: hashlib.sha256(contents).hexdigest() for file, contents in files.items()},
    )
    monkeypatch.setitem(downloads.DOWNLOADS, name, local)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield name, folder, IMAGES if name == "cifar10" else IMAGES[..., 0]
    server.shutdown()
    server.server_close()


def test_a_download_shows_progress_and_happens_once(mirror, capsys):
    name, served, images = mirror
    data = load(name)
    assert "100%" in capsys.readouterr().err
    np.testing.assert_array_equal(data.X_train, images[:16])
    np.testing.assert_array_equal(data.X_test, images[16:])
    np.testing.assert_array_equal(data.y_test, LABELS[16:])
    shutil.rmtree(served)
    assert_same(load(name.upper()), data)


def test_a_download_with_the_wrong_checksum_is_not_kept(mirror, tmp_path):
    name, served, _ = mirror
    for file in served.iterdir():
        file.write_text("Please log in to the campus network")
    with pytest.raises(DataError, match="does not match"):
        load(name)
    assert not list((tmp_path / "cache" / name).iterdir())


def test_following_the_message_after_a_failed_download_works(mirror, tmp_path):
    name, served, images = mirror
    by_hand = served.rename(tmp_path / "by hand")
    with pytest.raises(DataError, match="put it in") as refusal:
        load(name)
    folder = str(refusal.value).split("put it in\n")[1].splitlines()[0].strip()
    shutil.copytree(by_hand, folder, dirs_exist_ok=True)
    np.testing.assert_array_equal(load(name).X_test, images[16:])


def test_a_damaged_file_put_there_by_hand_is_named_and_kept(mirror, tmp_path):
    name, served, _ = mirror
    (tmp_path / "cache").mkdir()
    folder = served.rename(tmp_path / "cache" / name)
    damaged = max(folder.iterdir())
    damaged.write_bytes(b"cut short")
    with pytest.raises(DataError, match=f"The {damaged.name} there is damaged"):
        load(name)
    assert damaged.exists()


def test_unpacked_binary_files_load_and_damaged_ones_are_named(tmp_path):
    [packed] = cifar_archive().values()
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(tmp_path / "cifar", filter="data")
    (tmp_path / "idx").mkdir()
    for file, contents in idx_files().items():
        (tmp_path / "idx" / file.removesuffix(".gz")).write_bytes(gzip.decompress(contents))
    assert load(tmp_path / "cifar").class_names == ["this", "that"]
    np.testing.assert_array_equal(load(tmp_path / "idx").X_train, IMAGES[:16, :, :, 0])
    for folder, pattern in (("cifar", "data_batch_2.bin"), ("idx", "t10k-images-idx3-ubyte")):
        [file] = (tmp_path / folder).rglob(pattern)
        file.write_bytes(file.read_bytes()[:-1])
        with pytest.raises(DataError, match=pattern):
            load(tmp_path / folder)
    file.unlink()
    with pytest.raises(DataError, match="images and as many labels"):
        load(tmp_path / "idx")


@pytest.mark.skipif("COURSE_TEST_CIFAR10_BIN" not in os.environ, reason="needs CIFAR-10 records")
def test_real_cifar10_records():
    data = load(os.environ["COURSE_TEST_CIFAR10_BIN"])
    X, y = np.concatenate([data.X_train, data.X_test]), np.concatenate([data.y_train, data.y_test])
    [first] = np.flatnonzero((X[:, 0, :2] == [[59, 62, 63], [43, 46, 45]]).all(axis=(1, 2)))
    assert data.class_names[y[first]] == "frog"


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_disk_that_cannot_take_a_download_is_named_as_the_cause(mirror, monkeypatch, code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("tempfile.NamedTemporaryFile", refuse)
    with pytest.raises(DataError, match=f"Cannot write in .*{os.strerror(code)}.*COURSE_CACHE"):
        load(mirror[0])
