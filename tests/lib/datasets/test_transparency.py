"""Strokes on a transparent ground can be seen, whatever their colour."""

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from course_lib import load, load_pictures
from tests.lib.datasets.support import everything, save


def drawing(number, ink, mode):
    """A stroke down column `number`, on a transparent ground of the same colour."""
    picture = Image.new("RGBA", (16, 16), (ink, ink, ink, 0))
    picture.paste((ink, ink, ink, 255), (number, 0, number + 1, 16))
    if mode != "P":
        return picture.convert(mode)
    indexed = Image.fromarray(np.asarray(picture)[..., 3] // 255)
    indexed.putpalette([ink] * 6)
    indexed.info["transparency"] = 0
    return indexed


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
@pytest.mark.parametrize(
    ("inks", "background"),
    [((0, 0), 255), ((255, 255), 0), ((240, 90), 0), ((0, 255), 128), ((0, 128, 255), 192)],
)
def test_one_background_shows_every_stroke(tmp_path, mode, inks, background):
    expected = set()
    for label, ink in enumerate(inks):
        for number in range(5 * label, 5 * label + 5):
            path = save(tmp_path / f"d/{label}/{number}.png", drawing(number, ink, mode))
            image = np.full((16, 16), background, np.uint8)
            image[:, number] = ink
            expected.add(image.tobytes())
    for data in (load(tmp_path / "d"), load(tmp_path / "d")):  # the second is from the cache
        assert {image.tobytes() for image in everything(data)[0]} == expected
        np.testing.assert_array_equal(load_pictures(path, like=data)[0], image)


def test_a_new_picture_does_not_vanish_into_the_background_of_the_data(tmp_path):
    [image] = load_pictures(save(tmp_path / "a.png", drawing(8, 255, "RGBA")), like=load())
    assert image[:, 0].max() == 0 and image.max() > 200


def test_a_white_page_with_clear_corners_stays_on_white(tmp_path):
    for number in range(10):
        page = Image.new("LA", (16, 16), (255, 255))
        page.putpixel((0, 0), (0, 0))
        page.putpixel((number, 8), (0, 255))
        save(tmp_path / f"d/{number % 2}/{number}.png", page)
    assert (everything(load(tmp_path / "d"))[0][:, 0, 0] == 255).all()


def test_white_strokes_of_16_bits(tmp_path):
    for number in range(10):
        path = tmp_path / f"d/{number % 2}/{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        values = np.asarray(drawing(number, 255, "RGBA")) * np.uint16(257)
        path.write_bytes(imagecodecs.png_encode(values))
    X, _ = everything(load(tmp_path / "d"))
    assert sorted(X[:, 0].argmax(axis=1)) == list(range(10)) and X.mean() == 255 / 16
