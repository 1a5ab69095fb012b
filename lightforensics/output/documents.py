"""The files that one photo gets: its page, its thumbnail and its annotated picture."""

from lightforensics.examination.examine import Examination
from lightforensics.model.model import Model
from lightforensics.output.filing import Filing
from lightforensics.output.pictures.annotation import captioned, marked
from lightforensics.output.pictures.charts import file_bytes

_THUMBNAIL = (240, 180)


def documents(examination: Examination, model: Model, name: str, filing: Filing) -> dict[str, bytes]:
    """By path; they call the photo `name`. The pictures are drawn afresh, so they carry none of its metadata."""
    paths, files = filing.paths(examination.result), {}
    picture = marked(examination) if filing.wanted.pictures else None
    if "page" in paths:
        from lightforensics.examination.explanation import explain
        from lightforensics.output.pages.report import report  # Jinja is slow to import

        files[paths["page"]] = report(examination, explain(examination, model), picture, name, filing)
    if picture and "annotation" in paths:
        files[paths["annotation"]] = file_bytes(captioned(picture, examination), "JPEG", quality=90, subsampling=0)
    if picture and "thumbnail" in paths:
        picture.thumbnail(_THUMBNAIL)
        files[paths["thumbnail"]] = file_bytes(picture, "JPEG", quality=80)
    return files
