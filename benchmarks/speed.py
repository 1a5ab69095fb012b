"""Time the command and the Python API beside the baseline, in one run. Linux only, for pinning to one core."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pillow_heif
import psutil
from PIL import Image

import lightforensics
from benchmarks.options import data_parser
from lightforensics.faces.frame import Frame
from training.data.labelled import LabelledPhoto, labelled_photos
from training.workspace import ROOT

TOOL = [shutil.which("lightforensics", path=sysconfig.get_path("scripts"))]
CHECK = [*TOOL, "check", "--format", "jsonl"]
BASELINE = [sys.executable, Path(__file__).with_name("baseline.py")]
CAMERA = (4000, 3000)
EYES = 0.015 * CAMERA[0]


def timed(*command: object, cores: int = 1, repeats: int = 1) -> float:
    """The median wall time of the whole process."""
    allowed, times = sorted(os.sched_getaffinity(0))[:cores], []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run(
            list(map(str, command)), capture_output=True, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        times.append(time.perf_counter() - start)
        assert done.returncode in (0, 1, 3), done.stderr
    return float(np.median(times))


def camera_photos(photos: list[LabelledPhoto], folder: Path, count: int) -> tuple[list[Path], int]:
    """12 MP photos whose smallest face has eyes 1.5% of the long side apart, with grain for a camera's file size."""
    rng, paths, faces = np.random.default_rng(0), [], 0
    for photo in photos:
        pixels = Image.fromarray(photo.read())
        zoom = EYES / min(Frame.of(points).unit for points in photo.landmarks)
        if photo.usable.all() and 0.3 < zoom * max(np.divide(pixels.size, CAMERA)) <= 1 and len(paths) < count:
            canvas = pixels.resize((40, 30)).resize(CAMERA, Image.Resampling.BICUBIC)
            canvas.paste(
                pixels.resize((round(zoom * pixels.width), round(zoom * pixels.height)), Image.Resampling.BICUBIC)
            )
            grainy = np.asarray(canvas) + 3 * rng.standard_normal((*CAMERA[::-1], 1), np.float32)
            paths.append(folder / f"camera-{len(paths)}.jpg")
            Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).save(paths[-1], quality=92)
            faces += len(photo.landmarks)
    return paths, faces


def compare(title: str, paths: list[Path], upsamplings: int, repeats: int = 1) -> None:
    ours, plain, decoding = (
        timed(*command, *paths, repeats=repeats) for command in (CHECK, [*BASELINE, upsamplings], [*BASELINE, -1])
    )
    each = [f"{1000 * seconds / len(paths):.0f} ms" for seconds in (ours, plain, decoding)]
    print(f"| {title} | {' | '.join(each)} | {plain / ours:.1f}x |", flush=True)


def peak_memory(*command: object) -> str:
    """Of the main process and of its largest worker."""
    main = worker = 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                main = max(main, _peak(process))
                worker = max([worker, *map(_peak, process.children())])
            except (psutil.Error, OSError, IndexError):
                continue
            time.sleep(0.05)
    return f"main process {main} MB, worker {worker} MB"


def _peak(process: psutil.Process) -> int:
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1000


def copied(sources: list[Path], count: int, folder: Path) -> Path:
    folder.mkdir()
    for number in range(count):
        source = sources[number % len(sources)]
        shutil.copyfile(source, folder / f"{number}{source.suffix}")
    return folder


def in_process(work: Callable[[], object]) -> float:
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def targets(groups: list[Path], cameras: list[Path], faces: int) -> None:
    print("| Work, a photo | lightforensics | Baseline | Decoding alone | Ratio |\n|---|---|---|---|---|")
    compare(f"{len(cameras)} JPEGs of 12 MP", cameras, 0)
    compare(f"{len(groups)} group photos", groups, 1)
    compare("One 12 MP JPEG from a cold start", cameras[:1], 0, repeats=7)
    lines = subprocess.run([*CHECK, *cameras], capture_output=True).stdout.splitlines()
    print(
        f"Faces found in the 12 MP photos: {sum(len(json.loads(line)['faces']) for line in lines)}, of {faces} labelled"
    )
    one, two = (timed(*CHECK, "--jobs", jobs, *groups, *cameras, cores=2) for jobs in (1, 2))
    print(f"Two workers against one: {one / two:.2f}x\n12 MP photos: {peak_memory(*CHECK, *cameras[:8])}")


def others(groups: list[Path], cameras: list[Path], folder: Path) -> None:
    photo, sample = Image.open(cameras[0]), Image.open(ROOT / "sample_images" / "consistent.jpg")
    pillow_heif.register_heif_opener()
    for suffix, options in (
        (".jpg", {"quality": 92}),
        (".png", {"compress_level": 1}),
        (".tif", {}),
        (".heic", {"enc_params": {"preset": "ultrafast"}}),
    ):
        photo.save(path := folder / f"one{suffix}", **options)
        decoding = in_process(lambda path=path: np.asarray(Image.open(path)))
        api, command = in_process(lambda path=path: lightforensics.check(path)), timed(*CHECK, path)
        print(f"12 MP {suffix}: API {api:.2f} s, command {command:.2f} s, full decoding alone {decoding:.2f} s")
    Image.fromarray(np.tile(sample.reduce(2), (5, 5, 1))).save(crowd := folder / "crowd.jpg", quality=92)
    count, seconds = len(lightforensics.check(crowd).faces), in_process(lambda: lightforensics.check(crowd))
    plain, reported = timed(*CHECK, crowd), timed(*CHECK, crowd, "--report", folder / "r")
    print(f"{count} faces: API {seconds:.2f} s, command {plain:.2f} s, with a report {reported:.2f} s")
    some = groups[:100]
    (labels := folder / "labels.csv").write_text(
        "path,label\n" + "".join(f"{path.absolute()},authentic\n" for path in some)
    )
    plain, reported = timed(*CHECK, *some), timed(*CHECK, *some, "--report", folder / "r", "--report-all")
    evaluating = timed(*TOOL, "evaluate", labels)
    print(f"{len(some)} photos: check {plain:.1f} s, with every report {reported:.1f} s, evaluate {evaluating:.1f} s")


def scaling(data: Path, folder: Path) -> None:
    crops = sorted((data / "yale-b" / "train").rglob("*.png"))
    for count in (64, 2400, 24000):
        faces = copied(crops, count, folder / f"faces-{count}")
        print(
            f"train on {count} faces: {timed(*TOOL, 'train', faces, '-o', folder / f'{count}.lfm', cores=2):.1f} s",
            flush=True,
        )
    Image.open(ROOT / "sample_images" / "consistent.jpg").crop((0, 100, 640, 360)).reduce(3).save(
        small := folder / "small.jpg"
    )
    for count in (1000, 10000):
        print(f"{count} files: {peak_memory(*CHECK, copied([small], count, folder / f'files-{count}'))}", flush=True)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--parts", nargs="+", default=["targets", "others", "scaling"])
    args = parser.parse_args()
    photos = labelled_photos(args.data / "groups" / args.split)
    groups = [photo.path for photo in photos]
    with tempfile.TemporaryDirectory() as name:
        cameras, faces = camera_photos(photos, folder := Path(name), 30 if "targets" in args.parts else 1)
        if "targets" in args.parts:
            targets(groups, cameras, faces)
        if "others" in args.parts:
            others(groups, cameras, folder)
        if "scaling" in args.parts:
            scaling(args.data, folder)


if __name__ == "__main__":
    main()
