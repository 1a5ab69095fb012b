"""Portraits of what the proposal network takes for faces, and the labels don't."""

from functools import partial
from pathlib import Path

import numpy as np

from lightforensics.core import shipped
from lightforensics.faces import proposals
from lightforensics.faces.frame import Frame
from training.data.corpus import Corpus, frame_of
from training.data.crops import Scene
from training.data.hardships import poorly_photographed
from training.data.portraits import PORTRAIT, UNKNOWN, cut_out
from training.workspace import Workspace

_MINED_LOGIT = -1.6
_MISTAKES_A_PHOTO = 12


def _is_near(frame: Frame, face: Frame) -> bool:
    change = np.log(frame.axis / face.axis)
    return abs(frame.centre - face.centre) < 1.2 * face.unit and abs(change.real) < 0.75 and abs(change.imag) < 1.2


def _mistakes(corpus: Corpus, chunk: int) -> np.ndarray:
    rng, rows = np.random.default_rng(chunk), []
    for number in corpus.chunk(chunk):
        if rng.random() > corpus.weights[number] / 5:
            continue
        scene = Scene(shot := corpus[number])
        pixels = poorly_photographed(shot.pixels.astype(np.float32) / 255, rng) if rng.random() < 0.15 else shot.pixels
        faces = [frame_of(label) for label in shot.labels]
        wrong = [
            proposal
            for proposal in proposals.search(pixels, max(rng.uniform(1.2, 2), max(pixels.shape) / 700), _MINED_LOGIT)
            if not any(_is_near(proposal.frame, face) for face in faces)
        ]
        for proposal in wrong[: int(_MISTAKES_A_PHOTO * np.sqrt(corpus.weights[number]) / 2)]:
            rows.append((cut_out(scene, proposal.frame)[0], UNKNOWN, np.nan, 0, np.exp(min(proposal.logit, 1.5))))
    return np.array(rows, PORTRAIT)


def mistakes(work: Workspace) -> Path:
    """A file of PORTRAIT rows."""
    corpus = Corpus.of(work)
    place = work.place("mistakes", mistakes, corpus.file, shipped.PROPOSALS)
    return work.rows(place, partial(_mistakes, corpus), corpus.chunks)
