"""What a category module needs to declare operators."""

from .case import Case, Same
from .category import Category
from .operator import Operator, Via
from .tensor import Indices, Tensor

__all__ = ["Case", "Category", "Indices", "Operator", "Same", "Tensor", "Via"]
