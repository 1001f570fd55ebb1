"""Small crops of photographs, for `neighbours.py` to search.

The photographs come with scikit-image and scikit-learn. The search was tuned on others (cat,
coffee, astronaut, camera, moon and clock): keep these out of any tuning.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from course_lib._support.validation import Array

LUMA = (0.299, 0.587, 0.114)


def photographs() -> list[Array]:
    """Rocket, motorcycle, stained tissue, a pagoda and a flower, as uint8 colour images."""
    from skimage import data
    from sklearn.datasets import load_sample_images

    motorcycle = data.stereo_motorcycle()[0]
    return [data.rocket(), motorcycle, data.immunohistochemistry(), *load_sample_images().images]


@dataclass(frozen=True)
class Crops:
    """Square crops at random places. With `apart`, queries have a photograph to themselves."""

    side: int
    training_sizes: tuple[int, ...] = (50_000,)
    grey: bool = False
    floats: bool = False
    apart: bool = False

    def cut(self, train: int, test: int) -> tuple[Array, Array]:
        """(queries, training images)."""
        rng, pictures = np.random.default_rng(0), photographs()
        if self.grey:
            pictures = [np.rint(picture @ LUMA).astype(np.uint8) for picture in pictures]
        asked, known = (pictures[-1:], pictures[:-1]) if self.apart else (pictures, pictures)
        return self._from(asked, test, rng), self._from(known, train, rng)

    def _from(self, pictures: list[Array], count: int, rng: np.random.Generator) -> Array:
        parts = []
        for picture in pictures:
            windows = sliding_window_view(picture, (self.side, self.side), axis=(0, 1))
            places = rng.integers(0, windows.shape[:2], (-(-count // len(pictures)), 2))
            parts.append(windows[places[:, 0], places[:, 1]].reshape(len(places), -1))
        crops = rng.permutation(np.concatenate(parts))[:count]
        return crops / np.float32(255) if self.floats else crops


CROPS = {
    "8 x 8 grey bytes": Crops(8, (5000, 50_000), grey=True),
    "8 x 8 colour bytes": Crops(8),
    "8 x 8 colour floats": Crops(8, floats=True),
    "16 x 16 grey bytes": Crops(16, grey=True),
    "16 x 16 grey floats": Crops(16, (5000, 50_000), grey=True, floats=True),
    "16 x 16 colour bytes": Crops(16, (5000, 20_000, 50_000)),
    "16 x 16 colour bytes, queries from another photograph": Crops(16, apart=True),
    "16 x 16 colour floats": Crops(16, floats=True),
    "32 x 32 colour bytes": Crops(32, (5000, 20_000)),
}
