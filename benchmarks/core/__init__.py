"""What a category module needs to declare operators and models."""

from .category import Category
from .declare.case import Case, Same
from .models.model import Model
from .operators.operator import Operator, Via
from .scenario import Scenario
from .tensor import Indices, Tensor

__all__ = ["Case", "Category", "Indices", "Model", "Operator", "Same", "Scenario", "Tensor", "Via"]
