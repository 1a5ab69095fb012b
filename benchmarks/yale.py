"""On Extended Yale B: variance in six eigenfaces, the error of direction, and same light against different."""

import numpy as np
from PIL import Image

from benchmarks.options import data_parser
from lightforensics import Model
from lightforensics.evidence.error_rates import Estimate
from lightforensics.evidence.scores import stacked
from lightforensics.faces.person import Person
from lightforensics.lighting.harmonics import fit_light
from lightforensics.lighting.main_light import main_light
from lightforensics.maths import sphere
from lightforensics.maths.pca import Basis
from training.data import yale


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--split", default="test")
    args = parser.parse_args()
    crops = [Image.open(path) for path in sorted((args.data / "yale-b" / "train" / "yaleB01").glob("*.png"))]
    for name, images in (("as stored", crops), ("at half size", [crop.reduce(2) for crop in crops])):
        basis = Basis.fit(np.array([np.ravel(image) for image in images], float), 6)
        print(f"yaleB01 {name}: {basis.explained[-1]:.1%} in six eigenfaces")
    model = Model.load()
    for linear in (True, False):
        shots = list(yale.shots(args.data, args.split, linear=linear))
        frontal = [shot for shot in shots if shot.light[2] > yale.FRONTAL]
        errors = [
            np.degrees(np.arccos(main_light(x.skin, fit_light(x.skin).weights).direction @ x.light)) for x in frontal
        ]
        print(f"As {'linear' if linear else 'sRGB'}: median error {np.median(errors):.1f}° on {len(errors)} images")
        people, faces = np.array([shot.person for shot in shots]), model.measure([Person(shot.skin) for shot in shots])
        pairs, same = people[:, None] < people, sphere.angles_between(np.array([shot.light for shot in shots])) < 0.5
        coefficients = np.array([face.lightings["harmonics"].summary["coefficients"] for face in faces])
        distances = {"D": sphere.shading_distances(coefficients)}
        for kind in ("harmonics", "eigenface", "learned"):
            features, _, noise = stacked([face.lightings[kind] for face in faces])
            distances[f"{kind} distance"] = model.metrics[kind].squared_distances(features, noise)
        for name, matrix in distances.items():
            auc = Estimate.of_auc(matrix[pairs & ~same], matrix[pairs & same]).value
            print(f"  same light against different, by {name}: AUC {auc:.3f}")


if __name__ == "__main__":
    main()
