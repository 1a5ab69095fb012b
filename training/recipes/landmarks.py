"""Train dlib's shape predictor and HOG detector on upright chips: landmarks.dat and detector.svm."""

import cv2
import dlib
import numpy as np

from lightforensics.faces.detection import ENLARGED, WHOLE_CHIP
from lightforensics.faces.frame import Frame, grey
from training.data.labelled import MIRRORED, LabelledPhoto, jittered, labelled_photos
from training.workspace import Workspace

WINDOW = dlib.rectangle(16, 16, 79, 79)  # brows to chin


def train_predictor(photos: list[LabelledPhoto], rng: np.random.Generator, jobs: int) -> dlib.shape_predictor:
    chips, shapes = [], []
    for photo in photos:
        pixels = photo.read()
        for points, (yaw, _, _) in zip(photo.landmarks, photo.pose, strict=True):
            truth = Frame.of(points)
            for copy in range(4 if truth.unit > 18 and abs(yaw) < 60 else 0):
                frame = jittered(truth, 0.08 if copy < 2 else 0.035, rng)
                chip = cv2.resize(grey(frame.chip(pixels)), (ENLARGED, ENLARGED))
                placed = 2 * frame.to_chip(points) + 0.5
                if copy % 2:
                    chip, placed = chip[:, ::-1].copy(), placed[MIRRORED] * (-1, 1) + (ENLARGED - 1, 0)
                chips.append(chip)
                parts = dlib.points([dlib.point(round(x), round(y)) for x, y in placed])
                shapes.append([dlib.full_object_detection(WHOLE_CHIP, parts)])
    options = dlib.shape_predictor_training_options()
    options.cascade_depth, options.num_trees_per_cascade_level, options.tree_depth = 11, 100, 4
    options.nu, options.oversampling_amount, options.num_test_splits = 0.15, 2, 30
    options.feature_pool_size, options.num_threads, options.random_seed = 500, jobs, "0"
    return dlib.train_shape_predictor(chips, shapes, options)


def train_detector(photos: list[LabelledPhoto], rng: np.random.Generator, jobs: int) -> dlib.simple_object_detector:
    chips, boxes = [], []
    for photo in photos[::5]:
        pixels = photo.read()
        frames = [Frame.of(points) for points in photo.landmarks]
        for frame in (frame for frame, usable in zip(frames, photo.usable, strict=True) if usable):
            chip = grey(jittered(frame, 0.02, rng).chip(pixels))
            chips.append(chip[:, ::-1].copy() if rng.random() < 0.5 else chip)
            boxes.append([WINDOW])
            place = complex(*(rng.random(2) * pixels.shape[1::-1]))
            other = Frame(place, frame.axis * np.exp(complex(rng.uniform(-1, 0), rng.uniform(-3, 3))))
            if all(abs(place - face.centre) > 1.2 * face.unit for face in frames):
                chips.append(grey(other.chip(pixels)))
                boxes.append([])
    options = dlib.simple_object_detector_training_options()
    options.detection_window_size, options.C, options.epsilon = WINDOW.area(), 10, 0.02
    options.upsample_limit, options.num_threads = 0, jobs
    return dlib.train_simple_object_detector(chips, boxes, options)


def main(work: Workspace) -> None:
    photos = labelled_photos(work.data / "groups" / "train")
    train_detector(photos, np.random.default_rng(0), work.jobs).save(str(work.models / "detector.svm"))
    train_predictor(photos, np.random.default_rng(1), work.jobs).save(str(work.models / "landmarks.dat"))
