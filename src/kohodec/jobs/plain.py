"""The plain 8-bit pictures that the classic methods' text format and the studies take."""

import numpy as np

from kohodec.errors import InputError
from kohodec.files.write import upright
from kohodec.metadata.sections import orientation_of
from kohodec.picture import Picture


def plain_pixels(picture: Picture) -> np.ndarray:
    """Return the upright picture as `(height, width, 1 or 3)`: no tag goes with it."""
    series = picture.series[0]
    is_plain = series.dtype == np.uint8 and not series.alpha and series.palette is None
    if not is_plain or picture.page_count > 1 or series.page_shape[2:] not in ((), (1,), (3,)):
        raise InputError(
            "the classic methods take one 8-bit grey or RGB picture with no alpha or palette"
        )
    turned = upright(series, orientation_of(picture.metadata | series.metadata))
    return np.ascontiguousarray(np.atleast_3d(turned.read_page(0)))
