"""The ROC curve and the calibration of an evaluation."""

import numpy as np

from lightforensics.core.errors import DataError
from lightforensics.evidence.error_rates import Evaluation
from lightforensics.output.pictures import charts
from lightforensics.output.pictures.charts import Axis, line_chart


def picture(evaluation: Evaluation) -> bytes:
    if not evaluation.overall.auc:
        raise DataError("the plots need both authentic and spliced photos")
    shares, ratios = np.arange(0, 101, 20), np.arange(-3, 4)
    roc = line_chart(
        "ROC",
        Axis("authentic photos flagged, per cent", shares),
        Axis("splices flagged, per cent", shares),
        {"": np.column_stack([shares, shares]), f"AUC {evaluation.overall.auc.value:.2f}": 100 * evaluation.roc()},
    )
    reliability = line_chart(
        "Calibration (the diagonal is perfect)",
        Axis("stated log10 likelihood ratio", ratios),
        Axis("observed log10 likelihood ratio", ratios),
        {"": np.column_stack([ratios, ratios]), f"Cllr {evaluation.overall.cllr:.2f}": evaluation.reliability()},
    )
    return charts.file_bytes(charts.side_by_side([roc, reliability]), "PNG")
