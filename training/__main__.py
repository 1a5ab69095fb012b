"""`python -m training`: run a recipe into the build folder, or promote what it made to models/."""

import argparse
import filecmp
import os
import shutil
from importlib import import_module
from pathlib import Path

from lightforensics.core.files import write_file
from lightforensics.workers.pool import cores

ROOT = Path(__file__).resolve().parent.parent
RECIPES = ["labels", "proposals", "verifier", "landmarks", "head", "cover", "panels"]
RECIPES += ["lighting_networks", "lighting_model", "samples"]


def _model_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and path.suffix not in (".py", ".md"))


def promote(candidates: Path, names: list[str], models: Path = ROOT / "models") -> None:
    """Without `names`, only list the candidates that differ from what is shipped."""
    for path in [candidates / name for name in names] or _model_files(candidates):
        if names:
            write_file(models / path.name, path.read_bytes())
        elif not (models / path.name).exists() or not filecmp.cmp(path, models / path.name, shallow=False):
            print(path.name)


def run(recipe: str, data: Path, build: Path, jobs: int) -> None:
    """The package is pointed at the candidates before it loads any, so that each recipe builds on those before it."""
    (candidates := build / "models").mkdir(parents=True, exist_ok=True)
    for path in _model_files(ROOT / "models"):
        if not (candidates / path.name).exists():
            shutil.copyfile(path, candidates / path.name)
    # The jobs are processes, whose libraries would fight each other for the cores.
    os.environ.update(LIGHTFORENSICS_MODELS=str(candidates), OMP_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    from training.workspace import Workspace

    import_module(f"training.recipes.{recipe}").main(Workspace(data, build, jobs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=cores(), help="cores to use")
    commands = parser.add_subparsers(dest="command", required=True)
    for recipe in RECIPES:
        commands.add_parser(recipe).add_argument("data", type=Path, help="the folder that docs/training.md describes")
    commands.add_parser("promote").add_argument("names", nargs="*", help="files in BUILD/models; none lists them")
    args = parser.parse_args()
    if args.command == "promote":
        promote(args.build / "models", args.names)
    else:
        run(args.command, args.data, args.build.absolute(), args.jobs)


if __name__ == "__main__":
    main()
