"""`mxbench model`: a whole model on several builds, and the operators that its time goes to."""

from ...measure.model_results import ModelResult, OperatorTime
from .model_request import ModelRequest
from .model_timing import measure_model

__all__ = ["ModelRequest", "ModelResult", "OperatorTime", "measure_model"]
