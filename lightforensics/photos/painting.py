"""What an examiner has painted over, in a copy of the photo."""

import cv2
import numpy as np

from lightforensics.core.errors import PhotoError
from lightforensics.photos.decoding import Decoder
from lightforensics.photos.photo import Photo

_CHANGED = 14  # 8-bit levels in the mean of 3 x 3 pixels: saving a JPEG again moves them by less
_SPECK = np.ones((3, 3), np.uint8)  # and at sharp edges by more, but in specks smaller than this
_CLOSED = np.ones((5, 5), np.uint8)  # paint can match what is under it here and there
_LEAST_KEPT = 0.03  # of the picture: another photo agrees with this one in less


def painted_over(photo: Photo, mask: bytes) -> np.ndarray:
    """(height, width) as `photo.pixels`: 1 where the file `mask` differs from the photo, and 0 elsewhere."""
    try:
        copy = Decoder(mask)
        if copy.size != photo.picture.size:
            raise PhotoError("it has {} × {} pixels, and the photo {} × {}".format(*copy.size, *photo.picture.size))
        pixels = Photo.of(copy, photo.region, photo.reduction).turn(photo.turned).pixels
    except PhotoError as failure:
        raise PhotoError(f"the mask can't be used: {failure}") from failure
    changed = (cv2.absdiff(cv2.blur(pixels, (3, 3)), cv2.blur(photo.pixels, (3, 3))).max(2) > _CHANGED).view(np.uint8)
    changed = cv2.morphologyEx(cv2.morphologyEx(changed, cv2.MORPH_OPEN, _SPECK), cv2.MORPH_CLOSE, _CLOSED)
    if not changed.any():
        raise PhotoError("nothing is painted over in the mask: use a colour that is unlike what it covers")
    if 1 - changed.mean() < _LEAST_KEPT:
        raise PhotoError("the mask is not a copy of this photo: paint over the parts to leave out, and keep the rest")
    return changed
