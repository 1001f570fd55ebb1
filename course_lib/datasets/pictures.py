"""Picture files of any format and size, as small uint8 arrays."""

import warnings
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from course_lib._support.progress import progress
from course_lib._support.validation import Array
from course_lib.datasets.errors import DataError, check_image_bytes, listing, shown
from course_lib.datasets.formats import Raster, decode
from course_lib.datasets.preparation import Preparation, Size
from course_lib.datasets.sources import File, Name
from course_lib.datasets.transparency import best_background, hidden_shares, laid_on
from course_lib.datasets.value_range import Survey

DEFAULT_SIZE = (32, 32)
LARGEST_KEPT_SIDE = 64  # pictures of one size, up to this, are not resized unless you ask
FEWEST_TELLING_PIXELS = 256  # shrunk to fewer, different pictures may become equal
# A file with one of these endings is meant as a picture, so failing to read it is an error.
ENDINGS = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".jp2", ".heic", ".heif", ".jxl", ".svg", ".psd", ".dcm"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw"),
}


class Album:
    """Collects pictures one at a time, shrinking each so that memory stays small.

    The right scale and background are known only when every picture has been seen. So `add` all
    the files, and then let `finish` read again those few that depend on either.
    """

    def __init__(self, size: Size | None, preparation: Preparation) -> None:
        self.size = size
        self.preparation = preparation
        self.names: list[Name] = []
        self.other_files: list[Name] = []
        self.survey = Survey()
        self.checksums: list[int] = []  # of the files, kept only if `size` is tiny
        self._pictures: list[Array] = []
        self._broken: list[str] = []
        self._pixels = 0
        self._unscaled: set[int] = set()  # positions in `names`
        self._hidden_shares: dict[int, Array] = {}  # of the transparent pictures, by position

    def add(self, file: File) -> None:
        ending = PurePath(file.name[-1]).suffix.lower()
        if ending and ending not in ENDINGS:
            self.other_files.append(file.name)
            return
        contents = file.read()
        try:
            picture = self._prepare(contents, file.name, len(self.names))
        except DataError:
            raise
        except Exception as error:  # each decoder fails in its own way
            unknown = isinstance(error, UnidentifiedImageError)
            if unknown and not ending:
                self.other_files.append(file.name)
            else:
                reason = "damaged, or in a format that cannot be read" if unknown else error
                self._broken.append(f"{'/'.join(file.name)}: {reason}")
            return
        self._pixels += picture.size
        check_image_bytes(self._pixels)
        self.names.append(file.name)
        self._pictures.append(picture)
        if self.size and self.size[0] * self.size[1] < FEWEST_TELLING_PIXELS:
            self.checksums.append(zlib.crc32(contents) + (len(contents) << 32))

    def finish(self, files: Iterable[File], choose_background: bool) -> None:
        """Settle the preparation, and apply it. `files` are the same files, in the same order."""
        self.preparation = self.survey.scaled(self.preparation)
        pending = set(self._unscaled)
        if choose_background and self._hidden_shares:
            background = best_background(list(self._hidden_shares.values()))
            if background != self.preparation.background:
                self.preparation = replace(self.preparation, background=background)
                pending |= self._hidden_shares.keys()
        if not pending or self._broken:
            return
        position = 0
        for file in progress(files, "Preparing pictures"):
            if self.names[position : position + 1] == [file.name]:
                if position in pending:
                    self._pictures[position] = self._prepare(file.read(), file.name, position)
                position += 1
        if position < len(self.names):
            raise DataError("The files changed while they were being read. Load them again.")

    def images(self, colour: bool | None = None) -> Array:
        """All the pictures in one array; in colour if any of them is, unless `colour` says."""
        if self._broken:
            raise DataError(
                f"{len(self._broken):,} of the pictures cannot be read. Remove them, or save them "
                f"again as JPEG or PNG:{listing(self._broken)}"
            )
        if not self._pictures:
            raise DataError(
                "Found no pictures. Give a folder, zip or tar of pictures such as JPEG or PNG, "
                "an .npz, or CIFAR-10's binary files (the pickled Python version is never read)."
                + (f" Found instead:{listing(shown(self.other_files))}" if self.other_files else "")
            )
        sizes = {picture.shape[:2] for picture in self._pictures}
        size = sizes.pop() if len(sizes) == 1 else DEFAULT_SIZE
        if colour is None:
            colour = any(p.ndim == 3 and (p != p[..., :1]).any() for p in self._pictures)
        return stack(self._pictures, size, colour)

    def _prepare(self, contents: bytes, name: Name, position: int) -> Array:
        # Pillow warns of odd metadata and of large pictures; it still refuses absurdly large ones.
        with warnings.catch_warnings(action="ignore"):
            picture = decode(contents, "/".join(name), self.preparation.bands)
            if isinstance(picture, Raster):
                picture = self._scaled(picture, position)
            else:
                self.survey.has_8_bit = True
            size = self.size or (DEFAULT_SIZE if max(picture.size) > LARGEST_KEPT_SIDE else None)
            if size:
                picture.draft(None, (4 * max(size),) * 2)  # JPEG decodes far faster when reduced
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.has_transparency_data:
                picture = picture.convert("RGBA")
                shares = self._hidden_shares[position] = hidden_shares(picture)
                picture = laid_on(self.preparation.background, picture, shares)
            elif picture.mode not in ("L", "RGB"):
                picture = picture.convert("RGB")
            return np.asarray(_fit(picture, size) if size else picture)

    def _scaled(self, raster: Raster, position: int) -> Image.Image:
        preparation = self.preparation
        if preparation.scale is None:
            self.survey.add(raster.values)
            if raster.values.dtype != np.uint8:
                self._unscaled.add(position)
                # Until the data set's scale is known, the picture's own shows what its ink is like.
                alone = Survey(has_8_bit=True)
                alone.add(raster.values[:: 1 + len(raster.values) // 64])
                preparation = alone.scaled(preparation)
        picture = Image.fromarray(preparation.pixels(raster.values))
        if raster.alpha is not None:
            picture = picture.convert("RGBA")
            picture.putalpha(Image.fromarray(raster.alpha))
        picture.getexif()[ExifTags.Base.Orientation] = raster.orientation
        return picture


def stack(pictures: list[Array] | Array, size: Size, colour: bool) -> Array:
    """Pictures of any sizes, grey or colour, as one N x H x W (x 3) array."""
    shape = (*size, 3) if colour else size
    check_image_bytes(len(pictures) * int(np.prod(shape)))
    images = np.empty((len(pictures), *shape), np.uint8)
    for image, picture in zip(images, pictures, strict=True):
        if picture.shape == shape:
            image[:] = picture
        else:
            image[:] = _fit(Image.fromarray(picture), size).convert("RGB" if colour else "L")
    return images


def _fit(picture: Image.Image, size: Size) -> Image.Image:
    """Crop the middle to the right shape, then scale it."""
    return ImageOps.fit(picture, size[::-1], Image.Resampling.BICUBIC)
