"""Decode one picture file, with whichever library keeps all that it holds."""

import io
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from course_lib._support.validation import Array
from course_lib.datasets import errors
from course_lib.datasets.errors import MissingPackage, check_limit, missing_package
from course_lib.datasets.preparation import WHITE, Bands, chosen_bands, float_type

Tag = ExifTags.Base

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "JPEG2000", "AVIF")
HEIF_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")  # from a file's fifth byte
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PNG_16_BIT_COLOUR = (b"\x10\x02", b"\x10\x04", b"\x10\x06")  # depth and type, at byte 24
GDAL_NODATA = 42113  # the TIFF tag in which maps name their mark for a missing value
WHITE_IS_ZERO = 0  # a TIFF's PhotometricInterpretation, in scans and X-rays
ENOUGH_LEVELS = 64


@dataclass(frozen=True)
class Raster:
    """A picture as the numbers in its file, of any type, with NaN where one is missing."""

    values: Array  # H x W, or H x W x 3
    orientation: int  # as in EXIF
    alpha: Array | None = None  # H x W, uint8


def decode(contents: bytes, name: str, bands: Bands | None) -> Image.Image | Raster:
    """An ordinary picture, opened but not yet decoded, or the numbers of any other."""
    is_tiff = contents.startswith(TIFF_STARTS)
    try:
        # Only these formats: some of Pillow's others run a program.
        Image.init()
        picture = Image.open(io.BytesIO(contents), formats=[f for f in FORMATS if f in Image.OPEN])
    except (UnidentifiedImageError, ValueError):
        if is_tiff:
            return _tiff(contents, name, bands)
        if not contents.startswith(HEIF_BRANDS, 4):
            raise
        _package("pillow_heif", name, "pillow-heif").register_heif_opener()
        picture = Image.open(io.BytesIO(contents), formats=["HEIF"])

    try:
        if is_tiff and (bands or not _pillow_keeps_all_of(picture)):
            return _tiff(contents, name, bands)
        if picture.format == "PNG" and contents[24:26] in PNG_16_BIT_COLOUR:
            values = _package("imagecodecs", name, "imagecodecs").png_decode(contents)
            has_alpha = values.shape[2] in (2, 4)
            return _raster(values, name, bands, _orientation(picture), has_alpha=has_alpha)
    except MissingPackage:
        if bands or picture.mode not in ("RGB", "RGBA") or getattr(picture, "n_frames", 1) > 1:
            raise
        # Pillow reads the top 8 bits of 16-bit colour, which will do for a bright picture.
        top = np.asarray(picture)
        if np.ptp(top[..., :3]) < ENOUGH_LEVELS:
            raise
        has_alpha = picture.mode == "RGBA"
        return _raster(top * np.uint16(257), name, None, _orientation(picture), has_alpha=has_alpha)

    if picture.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these at 255
        no_data = picture.getexif().get(GDAL_NODATA, picture.info.get("transparency"))
        values = np.atleast_3d(np.asarray(picture))
        raster = _raster(values, name, bands, _orientation(picture), no_data)
        if is_tiff and picture.getexif().get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO:
            return _inverted(
                raster, _opaque(values) if values.dtype.kind == "u" else 1
            )  # Pillow does this only up to 8 bits
        return raster
    if bands:
        values = np.atleast_3d(np.asarray(picture.convert() if picture.mode == "P" else picture))
        return _raster(values, name, bands, _orientation(picture))
    return picture


def _pillow_keeps_all_of(tiff: Image.Image) -> bool:
    tags = tiff.getexif()
    bits = np.max(tags.get(Tag.BitsPerSample, 1))
    signed = np.max(tags.get(Tag.SampleFormat, 1)) > 1
    # tifffile, ImageJ and OME keep bands on pages of their own, and say so in the description.
    description = str(tags.get(Tag.ImageDescription, ""))
    bands_on_pages = any(word in description for word in ('{"shape"', "\nchannels=", "<OME"))
    if bands_on_pages and getattr(tiff, "n_frames", 1) > 1:
        return False
    if tags.get(Tag.SamplesPerPixel, 1) > 1:
        return bits <= 8 and len(tiff.getbands()) > 1
    # It misreads the sign of int8 and uint32, and compressed big-endian signed numbers.
    swapped = tags.endian == ">" and tags.get(Tag.Compression, 1) != 1
    return bits > 8 and not swapped if signed else bits <= 16


def _tiff(contents: bytes, name: str, bands: Bands | None) -> Raster:
    tifffile = _package("tifffile", name, "tifffile imagecodecs")
    with tifffile.TiffFile(io.BytesIO(contents)) as tiff:
        series = tiff.series[0]
        check_limit(series.nbytes, errors.MAX_FILE_BYTES, "bytes in a file", f"Remove {name}.")
        values, page = series.asarray(), series.keyframe
        if values.ndim == 4 and series.axes[0] in "ITZQ" and page.samplesperpixel in (1, 3, 4):
            values, axes = values[0], series.axes[1:]  # the first frame of a film
        else:
            axes = series.axes
        no_data = page.tags.valueof(GDAL_NODATA)
        orientation = int(page.tags.valueof(Tag.Orientation, 1))
        white_is_zero = page.tags.valueof(Tag.PhotometricInterpretation) == WHITE_IS_ZERO
        has_alpha = page.extrasamples in [(1,), (2,)] and page.samplesperpixel in (2, 4)
    if values.ndim not in (2, 3) or values.dtype.kind not in "buif":
        raise ValueError(f"it holds {values.dtype} of shape {values.shape}, not one picture")
    if values.ndim == 3:
        named = [axes.index(letter) for letter in "SC" if letter in axes]
        values = np.moveaxis(values, named[0] if named else _shortest_end(values), -1)
    values = np.atleast_3d(values)
    # Writers call any fourth band alpha. A true one is fully opaque somewhere.
    has_alpha = has_alpha and values[..., -1].max() == _opaque(values)
    raster = _raster(values, name, bands, orientation, no_data, has_alpha)
    if white_is_zero:
        return _inverted(raster, 2**page.bitspersample - 1 if values.dtype.kind == "u" else 1)
    return raster


def _inverted(raster: Raster, black: int) -> Raster:
    """A picture in which the value `black` is black and 0 is white, turned the usual way round."""
    is_8_bit = raster.values.dtype == np.uint8
    is_whole = raster.values.dtype.kind in "bui"
    values = raster.values if is_8_bit else raster.values.astype(np.int64 if is_whole else float)
    return replace(raster, values=black - values)


def _shortest_end(values: Array) -> int:
    return 0 if values.shape[0] < values.shape[-1] else -1


def _opaque(values: Array) -> int:
    return np.iinfo(values.dtype).max if values.dtype.kind in "ui" else 1


def _orientation(picture: Image.Image) -> int:
    return picture.getexif().get(Tag.Orientation, 1)  # Pillow clears it if it has turned a TIFF


def _raster(
    values: Array,
    name: str,
    bands: Bands | None,
    orientation: int,
    no_data: str | float | None = None,
    has_alpha: bool = False,
) -> Raster:
    alpha = None
    if has_alpha and not bands:
        alpha = np.rint(np.nan_to_num(values[..., -1] / _opaque(values)).clip(0, 1) * WHITE)
        values, alpha = values[..., :-1], alpha.astype(np.uint8)
    values = chosen_bands(values, bands, name)
    if no_data is not None and values.dtype != np.uint8:
        values = values.astype(float_type(values))
        values[values == float(no_data)] = np.nan
    return Raster(values, orientation, alpha)


def _package(module: str, name: str, packages: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise missing_package(packages, name) from error
