"""Makes the code map, by matching the names in each definition with the definitions of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .code_map import SURE_USE, CodeMap
from .outline import Definition, Symbol, checksum, statements
from .registrations import REGISTERED, expanded
from .source_tree import role_of, unit_of, without_renames

# What stands before a name, the name, and whether a call or template arguments follow.
_CPP_NAME = re.compile(r"(\w+::|\.|->|)([A-Za-z_]\w+)(\s*[(<]|::|)")
_PYTHON_NAME = re.compile(r"(\w*\.|)([A-Za-z_]\w+)(\(|)")
_QUOTED = re.compile(r'"([\w.]+)"')
_REGISTRATION = re.compile(r"\s*\w*(REGISTER|ALIAS)\w*\(")
_MACRO_CALL = re.compile(r"\s*[A-Z]+_\w+\(")
# Naming a class reaches all its methods only if it has at most so many.
_MOST_METHODS = 16
# A name that more files define tells nothing.
_MOST_NAMESAKES = 4
_UNSURE_USE = SURE_USE / 2
# The modules through which Python calls operators, with the prefixes of those operators.
_OPERATOR_MODULES = {
    "_npi.": ("_npi_",),
    "_api_internal.": ("_npi.", "_npx."),
    "_mx_np_op.": ("_np_",),
    "contrib.": ("_contrib_",),
    **dict.fromkeys(("_internal.", "op.", "ndarray.", "nd.", "F.", "gen_op.", ""), ("",)),
}


def link(files: Mapping[str, Sequence[Definition]]) -> CodeMap:
    texts: dict[Symbol, list[str]] = defaultdict(list)
    for path, found in files.items():
        for definition in found:
            texts[Symbol(path, definition.name, definition.member)].append(definition.text)
    return _Linker(texts).code


class _Linker:
    def __init__(self, texts: Mapping[Symbol, list[str]]) -> None:
        self.code = code = CodeMap(list(texts))
        self._methods: dict[str, list[int]] = defaultdict(list)
        macros = {s.name: own[0] for s, own in texts.items() if own[0].startswith("#define")}
        bodies = []
        for at, (symbol, own) in enumerate(texts.items()):
            body = "\n".join(own)
            code.statements.append(tuple({checksum(s) for s in statements(symbol.path, body)}))
            code.by_path.setdefault(symbol.path, []).append(at)
            code.by_name.setdefault(symbol.name, []).append(at)
            self._methods[symbol.member].append(at)
            for text in filter(_REGISTRATION.match, own):
                written_out = expanded(text, macros)
                body += written_out
                for name in REGISTERED.findall(written_out):
                    code.operators.setdefault(name, []).append(at)
                    code.bits.setdefault(at, 1 << len(code.bits))
            bodies.append(body)
        for at, body in enumerate(bodies):
            is_python = code.symbols[at].path.endswith(".py")
            uses: dict[int, float] = {}
            for used, sureness in (self._python_uses if is_python else self._cpp_uses)(at, body):
                if used != at and sureness > uses.get(used, 0):
                    uses[used] = sureness
            code.uses.append(uses)
        self._find_users()

    def _cpp_uses(self, at: int, body: str) -> Iterator[tuple[int, float]]:
        code, user = self.code, self.code.symbols[at]
        named = code.registrations(_QUOTED.findall(body))
        if user.path.startswith("src/api/"):
            yield from ((operator, 1.0) for operator in named)
        elif others := [operator for operator in named if operator != at]:
            code.gradients[at] = others
        is_declaration = at in code.bits or (not user.member and _MACRO_CALL.match(body))
        for before, name, after in set(_CPP_NAME.findall(without_renames(_QUOTED.sub("", body)))):
            if before in (".", "->") or before[:1].isupper():
                if after:
                    yield from self._method_uses(user, before.rstrip(":"), name)
            elif name in code.by_name and before != "std::" and (before or name != user.name):
                # A bare word in lower case is mostly a variable.
                if before or after or is_declaration or not name.islower() or "_" in name[1:-1]:
                    yield from self._name_uses(user, before.rstrip(":"), name)
            elif after and user.member:
                yield from self._method_uses(user, user.name, name)
        # A specialisation or an overload in another file serves the same calls.
        if user.name and at not in code.bits:
            for other in code.by_name[user.name]:
                twin = code.symbols[other]
                if twin.member == user.member and unit_of(twin.path) == unit_of(user.path):
                    yield other, 1.0

    def _name_uses(self, user: Symbol, namespace: str, name: str) -> Iterator[tuple[int, float]]:
        symbols = self.code.symbols
        units: dict[str, list[int]] = defaultdict(list)
        for at in self.code.by_name[name]:
            if at not in self.code.bits and not symbols[at].path.endswith(".py"):
                units[unit_of(symbols[at].path)].append(at)
        own = unit_of(user.path)
        near = [unit for unit in units if namespace and unit.startswith(namespace)]
        near = near or [unit for unit in units if unit == own]
        chosen = near or list(units)
        # A name such as `Map` or `Forward` mostly means the method of some class.
        is_method = not near and len(self._methods.get(name, ())) > _MOST_NAMESAKES
        if len(chosen) > _MOST_NAMESAKES or is_method:
            return
        sureness = 1.0 if near else len(chosen) ** -0.5 if chosen else 0
        for unit in chosen:
            is_large = len(units[unit]) > _MOST_METHODS
            # A short word such as `size` or `range` may be anything.
            is_vague = not near and name.islower() and "_" not in name and not namespace
            is_foreign = is_vague and not _is_shared(symbols[units[unit][0]].path)
            for at in units[unit]:
                yield at, _UNSURE_USE if is_large or is_foreign else sureness

    def _method_uses(self, user: Symbol, owner: str, name: str) -> Iterator[tuple[int, float]]:
        symbols = self.code.symbols
        found = [at for at in self._methods.get(name, ()) if not symbols[at].path.endswith(".py")]
        owned = [at for at in found if symbols[at].name == owner]
        near = owned or [at for at in found if unit_of(symbols[at].path) == unit_of(user.path)]
        if near:
            yield from ((at, 1.0 if owned else 0.7) for at in near)
        elif len({symbols[at].name for at in found}) == 1 and not name.islower():
            yield from ((at, 0.7) for at in found)

    def _python_uses(self, at: int, body: str) -> Iterator[tuple[int, float]]:
        code, user = self.code, self.code.symbols[at]
        if not user.name:
            return
        for before, name, call in set(_PYTHON_NAME.findall(body)):
            prefixes = _OPERATOR_MODULES.get(before, ()) if before or call else ()
            functions = self._python_kin(user, code.by_name.get(name, ()))
            local = [f for f in functions if code.symbols[f].path == user.path]
            if not before and local:
                prefixes = ()
            # In the files of `mx.np`, these are NumPy's own functions.
            elif before in ("np.", "_np.", "onp.", "_onp.", "numpy.", "math."):
                continue
            operators = code.registrations(prefix + name for prefix in prefixes)
            yield from ((operator, 1.0) for operator in operators)
            if operators or not (call or local):
                continue
            is_module = before.startswith("_mx") or before in ("random.", "linalg.", "image.")
            if is_module or not before:
                called = functions if before else local or functions
                sureness = _UNSURE_USE if len(called) > _MOST_METHODS else 1.0
                yield from ((function, sureness) for function in called)
            else:
                methods = self._python_kin(user, self._methods.get(name, ()))
                yield from ((method, 0.5) for method in methods)

    def _python_kin(self, user: Symbol, candidates: Iterable[int]) -> list[int]:
        """Those in Python, and in the same one of `mx.nd` and `mx.np` as the user."""
        paths = {at: self.code.symbols[at].path for at in candidates}
        return [
            at
            for at, path in paths.items()
            if path.endswith(".py") and ("/numpy" in path) == ("/numpy" in user.path)
        ]

    def _find_users(self) -> None:
        code = self.code
        sure = [code.bits.get(at, 0) for at in range(len(code.symbols))]
        waiting = set(code.bits)
        while waiting:
            for used, sureness in code.uses[at := waiting.pop()].items():
                if sureness >= SURE_USE and sure[at] & ~sure[used]:
                    sure[used] |= sure[at]
                    waiting.add(used)
        code.users = list(sure)
        for at, uses in enumerate(code.uses):
            for used in uses:
                code.users[used] |= sure[at]


def _is_shared(path: str) -> bool:
    return role_of(path) == "runtime" or "mshadow" in path or "mxnet_op" in path
