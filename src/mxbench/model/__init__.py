"""`mxbench model`: a whole model on several builds, and the operators that its time goes to."""

from .request import ModelRequest
from .results import ModelResult, OperatorTime
from .timing import measure_model

__all__ = ["ModelRequest", "ModelResult", "OperatorTime", "measure_model"]
