"""Simulate skins under Granada daylights through real cameras, and measure the error of the recovered illuminant."""

from dataclasses import replace

import numpy as np

from benchmarks.options import data_parser
from lightforensics import Model
from lightforensics.lab.spectra import daylight_basis, skin_basis
from lightforensics.lighting.illuminant import colour_of, tint_of
from lightforensics.maths.sphere import angles_between
from training.data.spectra import D65, read_skins, read_spectra

FOLDS = 5
TRIALS = 2000  # in each fold


def main() -> None:
    data, rng = data_parser(__doc__).parse_args().data, np.random.default_rng(0)
    daylights, skins, shipped = read_spectra(data, "daylight-granada"), read_skins(data), Model.load().illuminant
    print("Granada, variance in 1, 2, 3 components:", *(f"{x:.2%}" for x in daylight_basis(daylights, []).explained))
    cameras = read_spectra(data, "cameras").reshape(-1, 3, skins.shape[1])
    cameras /= (cameras @ shipped.daylight.reconstruct(D65))[..., None]  # balanced for daylight
    errors = []
    for left_out in np.array_split(rng.permutation(len(skins)), FOLDS):
        basis = skin_basis(np.delete(skins, left_out, 0))
        for _ in range(TRIALS):
            camera, light, skin = rng.choice(cameras), rng.choice(daylights), skins[rng.choice(left_out)]
            seen = camera @ (light * skin)
            recovered = colour_of(replace(shipped, skin=basis, sensor=camera).recover(tint_of(seen)).tint)
            mean_skin = seen / (camera @ (basis.mean * shipped.daylight.reconstruct(D65)))
            colours = np.array([camera @ light, recovered, mean_skin])
            errors.append(angles_between(colours / np.linalg.norm(colours, axis=1, keepdims=True))[0, 1:])
    for name, column in zip(("Linear model", "Assuming the mean skin"), np.transpose(errors), strict=True):
        median, worst = np.percentile(column, [50, 95])
        print(f"{name}: median {median:.2f}°, mean {column.mean():.2f}°, 95th percentile {worst:.2f}°")


if __name__ == "__main__":
    main()
