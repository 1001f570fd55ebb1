"""Pictures that are not 8-bit, or that have many bands, keep what they show."""

import shutil

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import load, load_pictures
from course_lib.datasets import DataError
from course_lib.datasets.preparation import Preparation
from course_lib.datasets.value_range import Survey
from tests.lib.datasets.support import IMAGES, LABELS, everything, without

GREYS = IMAGES[:10, :12, :16, 0].copy()
GREYS[0, 0, :4] = 0, 0, 255, 255
COLOURS = np.stack([GREYS, GREYS[:, ::-1], 255 - GREYS], axis=-1)


def write(root, arrays, ending="tif", **options):
    for number, array in enumerate(arrays):
        path = root / f"{number % 2}/{number}.{ending}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if ending == "png":
            path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(array)))
        else:
            tifffile.imwrite(path, array, **options)
    return root


def between(low, high, dtype, levels=GREYS):
    return (low + levels / 255 * (high - low)).astype(dtype)


def assert_shows(data, expected, within=1):
    X, _ = everything(data)
    assert X.shape == expected.shape
    errors = np.abs(X[:, None].astype(int) - expected).reshape(len(X), len(X), -1).max(axis=2)
    assert errors.min(axis=0).max() <= within


@pytest.mark.parametrize(
    ("low", "high", "dtype", "ending"),
    [
        (0, 4095, "u2", "png"),
        (0, 4095, ">u2", "tif"),
        (0, 65535, "u2", "png"),
        (30000, 31000, "u2", "tif"),
        (-400, 8000, "i2", "tif"),
        (-128, 127, "i1", "tif"),
        (0, 4e9, "u4", "tif"),
        (-1e6, 1e6, "i4", "tif"),
        (0, 1.1, "f4", "tif"),
        (220, 300, "f4", "tif"),
        (220, 300, ">f4", "tif"),
        (-1, 1, "f2", "tif"),
        (1e-9, 5e-9, "f8", "tif"),
    ],
)
@pytest.mark.parametrize("levels", [GREYS, COLOURS], ids=["grey", "colour"])
def test_one_scale_from_the_range_of_the_data(tmp_path, low, high, dtype, ending, levels):
    values = between(low, high, dtype, levels)
    options = {"photometric": "rgb"} if levels.ndim == 4 else {}
    folder = write(tmp_path / "d", values, ending, compression="zlib", **options)
    np.savez(tmp_path / "a.npz", X=values, y=LABELS[:10])
    for source in (folder, folder, tmp_path / "a.npz"):  # the second is from the cache
        data = load(source)
        assert data.scale == pytest.approx((low, high), rel=1e-6, abs=0)
        assert_shows(data, levels)
    # A dim new picture stays dim: it is not stretched to a range of its own.
    write(tmp_path / "new", [between(low, high, dtype, levels[3] // 4)], ending, **options)
    for like in (load(folder), data.sample(train=4)):
        np.testing.assert_allclose(load_pictures(tmp_path / "new", like)[0], levels[3] // 4, atol=1)


@settings(deadline=None, derandomize=True, max_examples=30)
@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e6), st.integers(0, 99))
def test_any_range_is_mapped_by_a_straight_line_that_uses_half_the_levels(
    tmp_path_factory, low, span, seed
):
    X = low + span * np.random.default_rng(seed).random((10, 8, 8))
    path = tmp_path_factory.mktemp("line") / "a.npz"
    np.savez(path, X=X[:6], y=LABELS[:6], X_test=X[6:], y_test=LABELS[:4])
    data = load(path)
    pixels = np.concatenate([data.X_train, data.X_test])
    assert np.ptp(pixels) >= 127
    assert np.corrcoef(np.sort(X, axis=None), np.sort(pixels, axis=None))[0, 1] > 0.9999


@pytest.mark.parametrize("white", [1, 255, 65535])
def test_a_usual_scale_that_is_half_filled_is_kept(tmp_path, white):
    levels = GREYS // 4 * 3 + 20
    assert_shows(load(write(tmp_path / "d", between(0, white, "f4", levels))), levels, within=0)


@pytest.mark.parametrize(
    ("mark", "dtype", "declared"),
    [
        (np.nan, "f4", False),
        (-np.inf, "f4", False),
        (-9999, "f4", False),
        (-32768, "i2", False),
        (np.finfo("f4").min, "f4", False),
        (0, "u2", True),
        (7777, "f8", True),
    ],
)
def test_missing_values_are_black_and_do_not_set_the_scale(tmp_path, mark, dtype, declared):
    values, expected = between(2200, 3000, dtype), GREYS.copy()
    values[4:, 6:], values[9], expected[4:, 6:], expected[9] = mark, mark, 0, 0
    tags = [(42113, "s", 0, str(mark))] if declared else []
    data = load(write(tmp_path / "d", values, extratags=tags))
    assert data.scale == (2200, 3000)
    assert_shows(data, expected)


@pytest.mark.parametrize(("value", "where"), [(60000, np.s_[3, 5, 5]), (65535, np.s_[4:, 6:])])
def test_a_hot_pixel_or_saturation_does_not_darken_the_rest(tmp_path, value, where):
    values, expected = between(0, 4095, "u2"), GREYS / 1.25
    values[where], expected[where] = value, 255
    assert_shows(load(write(tmp_path / "d", values)), expected)


def test_masks_of_two_values_keep_both(tmp_path):
    masks = (GREYS > 128) * np.uint8(255)
    assert_shows(load(write(tmp_path / "d", masks * np.uint16(257))), masks, within=0)


@pytest.mark.parametrize(
    "kinds",
    [
        [(255, "u1"), (65535, "u2")],
        [(255, "u1"), (4095, "u2"), (1, "f4")],
        [(65535, "u2"), (1, "f4")],
        [(3000, "i2"), (3000, "f4")],
    ],
)
def test_mixed_depths_look_alike(tmp_path, kinds):
    arrays = [between(0, *kinds[n % len(kinds)], levels) for n, levels in enumerate(GREYS)]
    assert_shows(load(write(tmp_path / "d", arrays)), GREYS, within=2)


def test_a_large_picture_with_gaps_is_scaled_and_then_shrunk_in_an_archive(tmp_path):
    values = between(220, 300, "f4")[:, :12, :12].repeat(10, 1).repeat(10, 2)
    values[:, 60, 60] = np.nan
    archive = shutil.make_archive(tmp_path / "a", "gztar", write(tmp_path / "d", values))
    plain = write(tmp_path / "p", GREYS[:, :12, :12].repeat(10, 1).repeat(10, 2))
    assert_shows(load(archive), everything(load(plain))[0], within=25)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("count", [4, 13])
@pytest.mark.parametrize(
    ("first", "options"),
    [
        (False, {"photometric": "minisblack", "planarconfig": "contig", "compression": "lzw"}),
        (True, {"photometric": "minisblack", "planarconfig": "separate"}),
        (True, {"photometric": "minisblack"}),
        (False, {"photometric": "minisblack"}),
        (True, {"imagej": True, "metadata": {"axes": "CYX"}}),
    ],
)
def test_the_user_names_the_bands(tmp_path, dtype, count, first, options):
    colours = COLOURS.repeat(2, 1)
    others = np.full((*colours.shape[:3], count - 3), 9)
    values = between(0, 255 if dtype == "u1" else 4080, dtype, np.concatenate([others, colours], 3))
    folder = write(tmp_path / "d", np.moveaxis(values, 3, 1) if first else values, **options)
    with pytest.raises(DataError, match=f"has {count} bands.*bands="):
        load(folder)
    data = load(folder, bands=(count, count - 1, count - 2))
    assert_shows(data, colours[..., ::-1])
    np.testing.assert_allclose(
        load_pictures(folder / "1/3.tif", data)[0], colours[3, ..., ::-1], atol=1
    )
    assert_shows(load(folder, bands=count), colours[..., 2])
    with pytest.raises(DataError, match="no band 14"):
        load(folder, bands=14)


def test_a_fourth_band_is_not_taken_for_transparency(tmp_path):
    values = between(0, 4095, "u2", np.concatenate([COLOURS, GREYS[..., None]], axis=3))
    folder = write(tmp_path / "d", values, photometric="rgb")
    with pytest.raises(DataError, match="has 4 bands"):
        load(folder)
    assert_shows(load(folder, bands=(1, 2, 3)), COLOURS)


@pytest.mark.parametrize(("ending", "package"), [("png", "imagecodecs"), ("tif", "tifffile")])
def test_16_bit_colour_needs_a_package_only_if_it_is_dim(tmp_path, monkeypatch, ending, package):
    bright, dim = (
        write(tmp_path / str(white), between(0, white, "u2", COLOURS), ending)
        for white in (65535, 4095)
    )
    without(monkeypatch, package)
    assert_shows(load(bright), COLOURS)
    with pytest.raises(DataError, match=f"pip install {package}"):
        load(dim)


@pytest.mark.parametrize("where", [np.s_[3, 0], np.s_[:, :8], np.s_[9]], ids=["row", "most", "all"])
@pytest.mark.parametrize(
    ("low", "high", "mark", "dtype"),
    [(220, 300, 9999, "f4"), (0, 30, -999.9, "f4"), (0, 1, -99, "f8"), (0, 160, 4095, "u2")],
)
def test_any_far_off_mark_leaves_the_rest_its_contrast(tmp_path, low, high, mark, dtype, where):
    values = between(low, high, dtype)
    values[where] = mark
    X, _ = everything(load(write(tmp_path / "d", values)))
    assert len(np.unique(X)) > 140
    assert ((255 if mark > high else 0) == X).sum() == values[where].size


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    st.floats(-300, 300),
    st.floats(0.1, 300),
    st.lists(st.floats(-5, 5) | st.floats(-1e6, 1e6), max_size=2),
    st.booleans(),
)
def test_marks_and_hot_pixels_leave_100_levels_in_any_order(low, span, marks, hot):
    values = low + span * np.random.default_rng(0).random((12, 16, 16))
    for row, mark in enumerate(marks):
        values[::2, row] = low + span * mark
    if hot:
        values[:, 2, 0] = low + span * np.arange(20, 32)
    forwards, backwards = Survey(), Survey()
    for first, last in zip(values, values[::-1], strict=True):
        forwards.add(first)
        backwards.add(last)
    preparation = forwards.scaled(Preparation())
    assert preparation == backwards.scaled(Preparation())
    assert len(np.unique(preparation.pixels(values[:, 3:]))) > 100


def test_a_mask_of_a_few_values_stays_in_proportion(tmp_path):
    masks = np.array([0, 10, 60, 255], np.uint8)[GREYS // 64]
    assert_shows(load(write(tmp_path / "d", masks * np.uint16(257))), masks, within=0)


@pytest.mark.parametrize("bands", [None, 1])
@pytest.mark.parametrize(
    ("black", "dtype"),
    [(255, "u1"), (4095, "u2"), (65535, "u2"), (65535, ">u2"), (4e9, "u4"), (1, "f4"), (99, "f8")],
)
def test_white_is_zero_at_any_depth(tmp_path, black, dtype, bands):
    folder = write(tmp_path / "d", between(black, 0, dtype), photometric="miniswhite")
    assert_shows(load(folder, bands=bands), GREYS)
