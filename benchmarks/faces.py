"""On labelled groups: faces found, landmark error, wrong splits, and false alarms by faces and by skin tone."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.options import data_parser
from lightforensics import Model, Settings
from lightforensics.examination.examine import examine
from lightforensics.faces.frame import Frame
from lightforensics.faces.head import head
from lightforensics.faces.skin import sample_skin
from lightforensics.maths import srgb
from training.data.labelled import labelled_photos

ACROSS = 20  # faces in a row of the sheet
JUDGED = [36, 39, 42, 45, 30, 48, 54]  # eye corners, nose tip and mouth corners


def tone(pixels: np.ndarray, landmarks: np.ndarray) -> float:
    """Stops by which the skin is darker than eyes and teeth: a rough guide that ignores exposure."""
    skin = sample_skin(pixels, landmarks, head().fit(landmarks))
    features = np.kron(~head().skin, np.ones((2, 2), bool)) & (skin.visible > 0.9)
    whitest = np.percentile(skin.texture[features][:, 2], 99) if features.any() else 1
    return float(np.log2((whitest + 1e-3) / (skin.mean_colour @ srgb.LUMINANCE)))


def same_face(first: Frame, second: Frame) -> bool:
    return abs(first.centre - second.centre) < 0.6 * first.unit and 0.6 < first.unit / second.unit < 1.6


def by_thirds(title: str, values: list[float], hits: list[bool]) -> None:
    parts = np.array_split(np.argsort(values), 3)
    print(
        title,
        "; ".join(
            f"{values[p[0]]:.2f} to {values[p[-1]]:.2f}: {np.mean(np.array(hits)[p]):.1%} of {len(p)}" for p in parts
        ),
    )


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--sheet", type=Path, help="draw the scored faces that have no label, to see which are faces")
    args = parser.parse_args()
    model, photos = Model.load(), labelled_photos(args.data / "groups" / args.split)
    found, tones, levels, errors, strays, alarms, spreads, flags = [], [], [], [], [], defaultdict(list), [], []
    split = 0
    for photo in photos:
        seen, pixels = examine(photo.path, None, model, model.terms(Settings())), photo.read()
        ours = [seen.photo.to_full(face.landmarks) for face in seen.faces]
        for truth in photo.landmarks[photo.usable]:
            matches = [points for points in ours if same_face(Frame.of(truth), Frame.of(points))]
            found.append(bool(matches))
            tones.append(tone(pixels, truth))
            levels.append(float(sample_skin(pixels, truth, head().fit(truth)).mean_colour @ srgb.LUMINANCE))
            errors += [
                np.linalg.norm((x - truth)[JUDGED], axis=1).mean() / np.linalg.norm(truth[36] - truth[45])
                for x in matches[:1]
            ]
        real = [
            face
            for x, face in zip(ours, seen.faces, strict=True)
            if any(same_face(Frame.of(t), Frame.of(x)) for t in photo.landmarks)
        ]
        split += len({face.panel for face in real}) > 1
        scored = [points for points, face in zip(ours, seen.faces, strict=True) if face.skin]
        strays += [
            Frame.of(x).chip(pixels)
            for x in scored
            if not any(same_face(Frame.of(t), Frame.of(x)) for t in photo.landmarks)
        ]
        if seen.result.assessed:
            flags.append(bool(seen.result.flagged))
            alarms[next(name for most, name in ((2, "2"), (4, "3-4"), (999, "5+")) if len(scored) <= most)].append(
                flags[-1]
            )
            spreads.append(
                float(np.ptp(np.log2([face.skin.mean_colour @ srgb.LUMINANCE for face in seen.faces if face.skin])))
            )
    print(f"Found {np.mean(found):.1%} of {len(found)} usable faces; median landmark error {np.median(errors):.2%}")
    by_thirds("Found, by stops of skin below eyes and teeth:", tones, found)
    by_thirds("Found, by the skin's linear brightness:", levels, found)
    print(f"Split between two labelled faces: {split} of {len(photos)} photos")
    print(f"Scored without a label: {len(strays)} in {len(photos)} photos")
    print("False alarms by faces:", "; ".join(f"{name}: {sum(x)} of {len(x)}" for name, x in sorted(alarms.items())))
    by_thirds("False alarms, by stops between the lightest and darkest face:", spreads, flags)
    if args.sheet and strays:
        Image.fromarray(
            np.vstack(
                [
                    np.hstack(row)
                    for row in np.reshape(
                        strays + [0 * strays[0]] * (-len(strays) % ACROSS), (-1, ACROSS, *strays[0].shape)
                    )
                ]
            )
        ).save(args.sheet)


if __name__ == "__main__":
    main()
