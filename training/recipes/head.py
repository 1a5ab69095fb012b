"""Derive the compact head from ICT-FaceKit and the training photos: head.npz."""

from dataclasses import asdict, replace

import cv2
import numpy as np

from lightforensics.faces.head import COLUMNS, ROWS, SPACING, Head, coarse, head, mirror_order, normals_of
from lightforensics.faces.skin import sample_skin
from lightforensics.lighting.harmonics import fit_light
from lightforensics.lighting.main_light import even_response, lamp_responses
from training.data import yale
from training.data.labelled import MIRRORED, LabelledPhoto, labelled_photos
from training.rendering.morphable import TOP, Morphable, spread_directions
from training.workspace import Workspace

MEASURED_SHARE = 0.7  # Yale's 16 people are few, and mostly young men
LAMPS = 400  # about 10 degrees apart


def masks(mesh: Morphable) -> tuple[np.ndarray, np.ndarray]:
    """The face, and its bare skin, on the grid."""
    marks = mesh.neutral[mesh.landmarks, :2]

    def region(points: np.ndarray, grow: int = 0) -> np.ndarray:
        cells = np.column_stack([points[:, 0] / SPACING + (COLUMNS - 1) / 2, (TOP - points[:, 1]) / SPACING])
        mask = cv2.fillConvexPoly(
            np.zeros((ROWS, COLUMNS), np.uint8), cv2.convexHull(np.rint(cells).astype(np.int32)), 1
        )
        grown = cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * grow + 1, 2 * grow + 1))) > 0
        return grown | grown[:, ::-1]

    forehead = np.array([[-5.9, 6.5], [-3.8, TOP], [3.8, TOP], [5.9, 6.5]])
    face = region(np.vstack([marks[:17] * (0.89, 1) + (0, 0.55), forehead]))
    features = region(marks[36:42], 2) | region(marks[17:22], 1) | region(marks[48:60], 1)
    return face, coarse((face & ~features).astype(np.float32)) > 0.7


def geometry(mesh: Morphable) -> Head:
    mean, modes = mesh.compact()

    def smooth(grid: np.ndarray) -> np.ndarray:
        """Soften the depth: no two faces share creases, and a photo can't place them."""
        return np.dstack([grid[..., :2], cv2.GaussianBlur(grid[..., 2], (0, 0), 0.7)])

    surface, (face, skin), lamps = mesh.on_grid(mean), masks(mesh), spread_directions(LAMPS)
    lit = mesh.unshadowed(mean, surface.reshape(-1, 3), normals_of(smooth(surface)).reshape(-1, 3), lamps)
    soft = [
        coarse(cv2.GaussianBlur(lamp.reshape(ROWS, COLUMNS), (0, 0), 1.0))[skin] for lamp in lit.T.astype(np.float32)
    ]
    return Head(
        surface=smooth(surface),
        surface_modes=np.array([smooth(mode) for mode in mesh.on_grid(modes)]),
        landmarks=mean[mesh.landmarks],
        landmark_modes=modes[:, mesh.landmarks],
        landmark_errors=np.where(np.arange(68) < 17, 1.5, 0.3),
        face=face,
        skin=skin,
        lamps=lamps,
        unshadowed=np.array(soft).T,
        albedo=np.ones(skin.sum()),
        scatter=np.full(skin.sum(), 0.2),
    )


def with_learned_landmarks(model: Head, faces: np.ndarray) -> Head:
    """Move the mesh's landmarks to where the labels put them (the jaw differs most), and measure their scatter."""
    for _ in range(4):
        poses = [model.fit(points) for points in faces]
        views = np.array([pose.rotation[:2] * [[1], [-1]] for pose in poses])
        misfits = np.array(
            [
                (p - pose.project(model.shaped_landmarks(pose.shape))) / pose.scale
                for p, pose in zip(faces, poses, strict=True)
            ]
        )
        offsets = np.linalg.lstsq(views.reshape(-1, 3), misfits.transpose(0, 2, 1).reshape(-1, 68), rcond=None)[0].T
        moved = model.landmarks + offsets
        errors = np.sqrt(((misfits - np.einsum("nij,kj->nki", views, offsets)) ** 2).mean((0, 2)))
        # Neighbouring landmarks err together, so each is worth less than its own scatter suggests.
        errors = 0.15 + errors + errors[MIRRORED]
        model = replace(model, landmarks=(moved + moved[MIRRORED] * (-1, 1, 1)) / 2, landmark_errors=errors)
    return model


def symmetric(values: np.ndarray) -> np.ndarray:
    return (values + values[mirror_order()]) / 2


def with_learned_albedo(model: Head, photos: list[LabelledPhoto]) -> Head:
    """Take what real faces share, after their fitted light is divided out, as albedo; what differs as scatter."""
    seen, fitted = [], []
    for photo in photos:
        pixels = photo.read()
        for points in photo.landmarks[photo.usable]:
            skin = sample_skin(pixels, points, model.fit(points))
            seen.append(np.where(skin.trust > 0, skin.shading, np.nan))
            fitted.append(fit_light(skin).shading)

    ratio = symmetric(np.nanmedian(np.array(seen) / np.maximum(fitted, 0.05), 0))
    scatter = symmetric(np.nanmean(abs(np.array(seen) - ratio * fitted), 0))
    return replace(model, albedo=model.albedo * ratio / (model.albedo * ratio).mean(), scatter=scatter)


def with_measured_albedo(model: Head, shots: list[yale.Shot]) -> Head:
    """Where the Yale crops reach, mix in the albedo under their known lights: there light can't pass for albedo."""
    responses, even = lamp_responses(), even_response()
    lit = np.array(
        [responses[:, (model.lamps @ (shot.light @ shot.skin.rotation)).argmax()] + 0.1 * even for shot in shots]
    )
    measured = symmetric(np.mean([shot.skin.shading for shot in shots], 0) / (lit / lit.mean(1, keepdims=True)).mean(0))
    reach = symmetric(coarse(shots[0].skin.visible)[model.skin])
    change = np.log(measured / model.albedo)
    albedo = model.albedo * np.exp(MEASURED_SHARE * reach * (change - np.average(change, weights=reach)))
    return replace(model, albedo=albedo / albedo.mean())


def stage(model: Head, work: Workspace) -> Head:
    """Write it among the candidates, from which the next step loads it."""
    arrays = {name: array if array.dtype == bool else array.astype(np.float16) for name, array in asdict(model).items()}
    np.savez(work.models / "head.npz", allow_pickle=False, **arrays | {"surface": model.surface.astype(np.float32)})
    head.cache_clear()
    return head()


def main(work: Workspace) -> None:
    data = work.data
    photos = labelled_photos(data / "groups" / "train")[::5]
    faces = np.concatenate([photo.landmarks[photo.usable] for photo in photos])
    model = stage(with_learned_landmarks(geometry(Morphable.read(data)), faces), work)
    model = stage(with_learned_albedo(model, photos), work)
    stage(
        with_measured_albedo(model, [shot for shot in yale.shots(data, "train") if shot.light[2] > yale.FRONTAL]), work
    )
