"""Picture files of every ordinary kind."""

import zipfile

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from course_lib import load, load_pictures
from course_lib.datasets import DataError
from tests.lib.datasets.support import IMAGES, everything, make_folder, save, without


def palette_with_transparency():
    picture = Image.new("P", (9, 9), 0)
    picture.info["transparency"] = 0
    return picture


@pytest.mark.parametrize(
    ("name", "picture", "pixel"),
    [
        ("a.JPG", Image.new("RGB", (900, 500), (200, 30, 30)), (200, 30, 30)),
        ("a.jpeg", Image.new("CMYK", (40, 40), (0, 255, 255, 0)), (255, 0, 0)),
        ("a.png", Image.new("RGBA", (9, 9), (0, 0, 255, 128)), (127, 127, 255)),
        ("a.png", Image.new("LA", (9, 9), (0, 0)), (255, 255, 255)),
        ("a.gif", palette_with_transparency(), (255, 255, 255)),
        ("a.png", Image.new("I;16", (9, 9), 100 * 257), (100, 100, 100)),
        ("a.pgm", Image.new("I;16", (9, 9), 100 * 257), (100, 100, 100)),
        ("a.tif", Image.new("I;16B", (9, 9), 100 * 257), (100, 100, 100)),
        ("a.tiff", Image.new("F", (9, 9), 0.2), (51, 51, 51)),
        ("a.bmp", Image.new("1", (9, 9), 1), (255, 255, 255)),
        ("a.webp", Image.new("RGB", (70, 9), (0, 90, 0)), (0, 90, 0)),
    ],
)
def test_every_kind_of_picture_joins_a_mixed_folder(pets, name, picture, pixel):
    save(pets / "cat/blue.png", Image.new("RGB", (50, 50), "blue"))
    path = save(pets / "cat" / name, picture)
    data = load(pets)
    assert data.X_train.shape[1:] == (32, 32, 3)
    [image] = load_pictures(path, like=data)
    assert np.abs(image - np.array(pixel)).max() <= 2
    assert any((image == other).all() for other in [*data.X_train, *data.X_test])


def test_new_pictures_are_turned_upright_cropped_and_made_grey(tmp_path):
    upright = np.zeros((300, 100, 3), np.uint8)
    upright[100:150] = 255  # the top half of the middle square
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(np.rot90(upright))
    save(tmp_path / "new/b.jpg", sideways, exif=exif)
    save(tmp_path / "new/a", Image.new("L", (5, 5), 7), format="PNG")
    plain, turned = load_pictures(tmp_path / "new", like=load())
    assert (plain == 7).all() and turned.shape == (28, 28)
    assert turned[2:12].min() > 240 and turned[16:].max() < 15


def test_every_broken_picture_is_named(pets):
    whole = save(pets / "cat/cut.jpg", Image.fromarray(IMAGES[0])).read_bytes()
    (pets / "cat/cut.jpg").write_bytes(whole[:-200])
    (pets / "cat/empty.png").touch()
    (pets / "train/phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(DataError, match="3 of the pictures") as refusal:
        load(pets)
    for name in ("cat/cut.jpg", "cat/empty.png", "train/phone.HEIC"):
        assert name in str(refusal.value)


def test_other_files_among_the_pictures_are_reported_every_time(pets):
    (pets / "cat/film.mov").touch()
    for _ in range(2):
        with pytest.warns(UserWarning, match="cat/film.mov"):
            load(pets)


@pytest.mark.parametrize("file", ["dog/0.tga", "cat/.IMG_7.jpg.icloud"])
def test_a_class_in_another_format_or_a_picture_in_the_cloud_is_reported(pets, file):
    (pets / file).parent.mkdir(exist_ok=True)
    (pets / file).write_bytes(b"not readable here")
    (pets / "README.txt").write_text("My pets")
    with pytest.warns(UserWarning, match=file) as caught:
        load(pets)
    assert "README" not in str(caught[0].message)


def test_new_pictures_come_in_order_of_name_within_each_source(pets, tmp_path):
    new = make_folder(tmp_path / "new", ["a", "b", "c"], each=2)
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as archive:
        for file in sorted(new.rglob("*.png"), reverse=True):
            archive.write(file, file.relative_to(new))
    images = load_pictures([new / "c/1.png", new, tmp_path / "new.zip"], like=load(pets))
    assert images[:, 0, 0].tolist() == [21] + [0, 1, 10, 11, 20, 21] * 2


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["png", "tif", "webp", "heic", "16.png", "16.tif", "bands.tif"])
def test_every_orientation_is_turned_upright(tmp_path, kind, orientation):
    upright = np.array([[0, 80], [160, 255]], np.uint8).repeat(14, 0).repeat(14, 1)
    turned = upright.T if orientation > 4 else upright  # EXIF's eight cases, by their definition
    stored = [turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]][(orientation - 1) % 4]
    if orientation in (6, 8):
        stored = stored[::-1, ::-1]
    exif, path = Image.Exif(), tmp_path / f"a.{kind}"
    exif[0x0112] = orientation
    if kind == "heic":
        pillow_heif.from_pillow(Image.fromarray(stored)).save(path, exif=exif.tobytes())
    elif kind == "bands.tif":
        tifffile.imwrite(path, stored / 255, extratags=[(0x0112, "H", 1, orientation)])
    else:
        save(path, Image.fromarray(stored * np.uint16(257) if "16" in kind else stored), exif=exif)
    [image] = load_pictures(path, like=load())
    np.testing.assert_allclose(image[7::14, 7::14], upright[7::14, 7::14], atol=6)


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "renamed.jpg"])
def test_heic_photographs_load_or_name_their_package(pets, monkeypatch, name):
    pillow_heif.from_pillow(Image.new("RGB", (120, 90), (200, 40, 40))).save(pets / "cat" / name)
    with monkeypatch.context() as patch, pytest.raises(DataError, match="pip install pillow-heif"):
        without(patch, "pillow_heif")
        load(pets)
    X, _ = everything(load(pets))
    assert len(X) == 31 and np.abs(X - np.array([200, 40, 40])).max(axis=(1, 2, 3)).min() <= 4
