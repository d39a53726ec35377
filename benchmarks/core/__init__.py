"""What a category module needs to declare operators and models."""

from .case import Case, Same
from .category import Category
from .model import Model
from .operator import Operator, Via
from .scenario import Scenario
from .tensor import Indices, Tensor

__all__ = ["Case", "Category", "Indices", "Model", "Operator", "Same", "Scenario", "Tensor", "Via"]
