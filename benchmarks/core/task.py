"""The names under which users' modules may import a workload and its helpers."""

from .operator_workload import OperatorWorkload as Task
from .workload import METHOD_VERSION, TIERS, in_tier, memory_name, method_name

__all__ = ["METHOD_VERSION", "TIERS", "Task", "in_tier", "memory_name", "method_name"]
