"""The files that one photo gets: its page, its thumbnail and its annotated picture."""

from lightforensics.batch.discovery import Input
from lightforensics.batch.request import Request
from lightforensics.examination import Examination
from lightforensics.model import Model
from lightforensics.output.annotation import captioned, marked
from lightforensics.output.charts import encoded

_THUMBNAIL = (240, 180)


def documents(examination: Examination, model: Model, item: Input, request: Request) -> dict[str, bytes]:
    """By path. The pictures are drawn afresh, so they carry none of the photo's metadata."""
    paths, files = request.paths(examination.result), {}
    picture = marked(examination) if request.wanted.pictures else None
    if "page" in paths:
        from lightforensics.output.report import report  # Jinja is slow to import

        files[paths["page"]] = report(examination, picture, model, item, request)
    if picture and "annotation" in paths:
        files[paths["annotation"]] = encoded(captioned(picture, examination), "JPEG", quality=90, subsampling=0)
    if picture and "thumbnail" in paths:
        picture.thumbnail(_THUMBNAIL)
        files[paths["thumbnail"]] = encoded(picture, "JPEG", quality=80)
    return files
