"""Two pasted faces among five, and authentic photos with many faces: simulated from the measured faces of groups."""

from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.options import data_parser
from lightforensics import Model, Settings
from lightforensics.evidence.scores import Measured
from lightforensics.evidence.verdict import judge
from lightforensics.lab.authentic import authentic_photos
from lightforensics.lab.images import Images

ROUNDS = 8  # draws from each photo
CLEAR = 0.5  # the reliability of the faces that are swapped


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--split", default="test")
    args = parser.parse_args()
    model, rng, counts = Model.load(), np.random.default_rng(0), Counter[str]()
    terms = model.terms(Settings())
    groups = authentic_photos(Images.of(args.data / "groups" / args.split), model.views, None, None).groups
    photos = [model.measure(people) for people in groups]

    def flagged(faces: list[Measured]) -> list[int]:
        return judge(faces, model.metrics, model.calibrations[terms.method], terms.threshold).flagged

    clear_ones = [[face for face in photo if face.reliability > CLEAR] for photo in photos]
    for photo in (photo for photo in clear_ones * ROUNDS if len(photo) >= 5):
        five = [photo[index] for index in rng.permutation(len(photo))[:5]]
        donors = [face for other in clear_ones if other is not photo for face in other]
        pasted = [replace(face, lightings=donors[rng.integers(len(donors))].lightings) for face in five[3:]]
        both, clear = flagged(five[:3] + pasted) == [3, 4], all(flagged([*five[:3], x]) == [3] for x in pasted)
        counts.update({"groups of five": 1, "both flagged": both, "each flagged when alone": clear})
        counts.update({"of those, both flagged": both and clear})
    print("; ".join(f"{name}: {count:d}" for name, count in counts.items()))
    crowds = [bool(flagged(photo)) for photo in photos if len(photo) >= 10]
    print(f"False alarms with 10 to {max(map(len, photos))} faces: {sum(crowds)} of {len(crowds)}")


if __name__ == "__main__":
    main()
