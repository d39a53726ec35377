"""MXNet's code at one commit: its definitions, what each uses, and the operators that run each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from .outline import Symbol
from .registrations import may_define, operator_names
from .source_tree import unit_of

# A use that is less sure than this reaches its target, but not what the target uses in turn.
SURE_USE = 0.35


@dataclass
class CodeMap:
    """A symbol is known by its position in `symbols`, here and in the other lists."""

    symbols: list[Symbol] = field(default_factory=list)
    # The checksums of each symbol's statements.
    statements: list[tuple[int, ...]] = field(default_factory=list)
    # The symbols that each one uses, with how sure that is, from 0 to 1.
    uses: list[dict[int, float]] = field(default_factory=list)
    # The registrations of the operators that a symbol names as its gradient.
    gradients: dict[int, list[int]] = field(default_factory=dict)
    # By an operator's name or alias, its registrations.
    operators: dict[str, list[int]] = field(default_factory=dict)
    by_name: dict[str, list[int]] = field(default_factory=dict)
    by_path: dict[str, list[int]] = field(default_factory=dict)
    # Each registration has a bit. `users` has, for each symbol, the bits of those that reach it.
    bits: dict[int, int] = field(default_factory=dict)
    users: list[int] = field(default_factory=list)

    def entry_points(self, function: str) -> list[int]:
        """The Python wrappers and the registrations behind a function or a registered name."""
        wrappers = [
            at
            for at in self.by_name.get(function.rpartition(".")[2], ())
            if may_define(self.symbols[at].path, function)
        ]
        return wrappers + self.registrations(operator_names(function))

    def registrations(self, names: Iterable[str]) -> list[int]:
        return [at for name in names for at in self.operators.get(name, ())]

    def find(self, symbol: Symbol) -> list[int]:
        """A symbol of another commit, which may lie in another file here."""
        # Every file has a symbol with no name.
        near = self.by_name.get(symbol.name) if symbol.name else self.by_path.get(symbol.path)
        in_file = [at for at in near or () if self.symbols[at] == symbol]
        if in_file or symbol.path.endswith(".py"):
            return in_file
        named = {
            at: own.path
            for at in self.by_name.get(symbol.name, ())
            if (own := self.symbols[at]).member == symbol.member and not own.path.endswith(".py")
        }
        in_unit = [at for at, path in named.items() if unit_of(path) == unit_of(symbol.path)]
        return in_unit or (list(named) if len(named) <= 2 else [])
