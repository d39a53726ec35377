"""The names under which users' modules may import a workload and its helpers."""

from .declare.workload import METHOD_VERSION, TIERS, in_tier, memory_name, method_name
from .operators.workload import OperatorWorkload as Task

__all__ = ["METHOD_VERSION", "TIERS", "Task", "in_tier", "memory_name", "method_name"]
