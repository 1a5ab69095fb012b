"""The plain script that speed is measured against: decode each photo, and scan it with dlib's HOG detector.

Usage: baseline.py UPSAMPLINGS PHOTO...    With UPSAMPLINGS of -1 it only decodes, which is the limit.
"""

import sys

import numpy as np
from PIL import Image

upsamplings = int(sys.argv[1])
if upsamplings >= 0:
    import dlib

    detector = dlib.get_frontal_face_detector()
for path in sys.argv[2:]:
    pixels = np.asarray(Image.open(path).convert("RGB"))
    print(path, len(detector(pixels, upsamplings)) if upsamplings >= 0 else pixels.shape)
