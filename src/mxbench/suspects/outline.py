"""Cuts a C++ or Python file into its definitions.

It goes by layout, since MXNet starts each definition in the first column and each member of a
class one indent further. A compiler would need every commit's headers and build settings, and
tree-sitter, which needs neither, stumbles over the macros in half of MXNet's files.
"""

from __future__ import annotations

import ast
import functools
import re
import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .source_tree import without_renames

_CPP_FILE = re.compile(r"\.(h|hpp|cc|cpp|c|cu|cuh|inc)$")
_CPP_NOISE = re.compile(
    r"""R"(\w*)\(.*?\)\1"|//[^\n]*|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/|'(?:\\.|[^'\\\n])'"""
    r"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*\"""",
    re.DOTALL,
)
_PYTHON_NOISE = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*|"[^"\n]*"|\'[^\'\n]*\'', re.DOTALL)
_NAME_IN_QUOTES = re.compile(r"""["'][\w.]+["']""")
_DIRECTIVE = re.compile(r"\n[ \t]*#[ \t]*(if|el|endif|include|undef)((?:[^\n\\]+|\\\n?)*)")
_GPU_MACRO = re.compile(r"CUDA|CUDNN|NCCL|TENSORRT")
_NEGATION = re.compile(r"^ndef|!(?!=)|== *0")
# A definition starts where the one before has ended, and a macro ends with its last line.
_CPP_START = re.compile(r"(?<=[;{})])\s*\n(?=[A-Za-z_]\w*+(?!:\s))|\n(?=#define)")
_CPP_REGISTRATION = re.compile(r"\w*REGISTER\w*\(")
_CPP_OPEN_STRUCT = re.compile(r"\bstruct \w+ *\{$")
_CPP_MACRO = re.compile(r"#define +(\w+)(?:[^\n\\]+|\\\n?)*")
_CPP_MEMBER_START = re.compile(r"(?<=[;{}:])\s*\n(?=  [A-Za-z_~])")
_CPP_TEMPLATE = re.compile(r"\s*template\s*<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>")
_CPP_TYPE = re.compile(r"\s*(struct|class|enum|union|namespace)\s+(?:class |MXNET_API )?(\w+)")
_CPP_MACRO_CALL = re.compile(r'\s*([A-Z][A-Z0-9]*_\w+)\(\s*"?([\w.:]+)')
_CPP_FUNCTION = re.compile(r"(?:(\w+)(?:<[^<>()]*>)?::)?~?(\w+)\s*(?:<[^()]*>)?\s*$")
_CPP_VARIABLE = re.compile(r"(\w+)\s*(?:\[\w*\]\s*)?[=;]")
_PYTHON_START = re.compile(r"\n(?=[A-Za-z_@])")
_PYTHON_MEMBER_START = re.compile(r"\n(?=    (?:def |@))")
_PYTHON_NAME = re.compile(r"\s*(def|class) (\w+)")


class Definition(NamedTuple):
    # Empty for what belongs to the file as a whole, such as its includes.
    name: str
    # The method, if `name` is a class.
    member: str
    text: str


class Symbol(NamedTuple):
    """All definitions of one name in one file, overloads included."""

    path: str
    name: str
    member: str

    @property
    def label(self) -> str:
        joint = "." if self.path.endswith(".py") else "::"
        return joint.join(filter(None, (self.name, self.member)))


def _keep_names(found: re.Match[str]) -> str:
    """A string stays if it could name an operator or a mode."""
    return found[0] if _NAME_IN_QUOTES.fullmatch(found[0]) else ""


def _keep_strings(found: re.Match[str]) -> str:
    """Only comments go. A message becomes its checksum, since its text could upset the layout."""
    return " " if found[0][0] in "/#" else _keep_names(found) or f'"{checksum(found[0])}"'


def definitions(
    path: str, source: str, keep: Callable[[re.Match[str]], str] = _keep_names
) -> list[Definition]:
    """Comments, messages and code that only a GPU build compiles are left out."""
    if path.endswith(".py"):
        return list(_python_definitions(_PYTHON_NOISE.sub(keep, source)))
    pieces = _for_cpu(_CPP_NOISE.sub(keep, f"\n{source}".replace("\r", "")))
    code = "".join(text for _, text in pieces)
    found = [Definition("", "", ";".join(d for d, _ in pieces if d != "endif"))]
    blocks = [""]
    for piece in _CPP_START.split(code):
        # A registration is one long statement, in which macros also start in the first column.
        is_open = _CPP_REGISTRATION.match(blocks[-1]) and blocks[-1].rstrip().endswith(")")
        if is_open and piece[:2].isupper() and not _CPP_REGISTRATION.match(piece):
            blocks[-1] += f"\n{piece}"
        # Now and then, a kernel's only method is not indented.
        elif _CPP_OPEN_STRUCT.search(blocks[-1][-100:]):
            blocks[-1] += f"\n  {piece}"
        else:
            blocks.append(piece)
    for block in blocks:
        # Such a registration only tells the quantiser what may replace the operator.
        if not (_CPP_REGISTRATION.match(block) and "FQuantizedOp" in block) or "FCompute" in block:
            found += _cpp_definitions(block)
    return found


def changed_symbols(path: str, before: str, after: str, gpu: bool) -> set[Symbol]:
    """Empty only if the two differ in nothing but comments, or in GPU code without `gpu`.

    The symbol with no name stands for whatever can't be told more closely.
    """
    if _essence(path, before, gpu) == _essence(path, after, gpu):
        return set()
    old: dict[Symbol, list[str]] = defaultdict(list)
    new: dict[Symbol, list[str]] = defaultdict(list)
    for lines, source in ((old, before), (new, after)):
        for name, member, text in definitions(path, source, _keep_strings):
            lines[Symbol(path, name, member)] += _lines(text)
    return {s for s in {*old, *new} if old[s] != new[s]} or {Symbol(path, "", "")}


def _essence(path: str, source: str, gpu: bool) -> object:
    """What is left of a file without its comments. Of other languages, all of it."""
    if _CPP_FILE.search(path):
        code = _CPP_NOISE.sub(_keep_strings, f"\n{source}")
        return _lines(code if gpu else "".join(f"\n#{d}\n{text}" for d, text in _for_cpu(code)))
    if not path.endswith(".py"):
        return source
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.encode())
    except (SyntaxError, ValueError, RecursionError):
        return source
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = "a docstring"
    return ast.dump(tree)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def statements(path: str, text: str) -> list[str]:
    """A definition's statements, spelt so that reformatting it changes none."""
    ends = r"\n" if path.endswith(".py") else r"[;{}]|\)\s*\.(?=set_|add_|describe)"
    parts = re.split(ends, re.sub(r"\b(mxnet|nnvm|std)::|\\", "", without_renames(text)))
    return [statement for part in parts if (statement := "".join(part.split()).strip(")"))]


def checksum(statement: str) -> int:
    return zlib.crc32(statement.encode())


def _for_cpu(code: str) -> list[tuple[str, str]]:
    """The pieces of code that a CPU build may compile, each with the directive before it."""
    first, *rest = _DIRECTIVE.split(code)
    kept = [("", first)]
    # For each open `#if`, whether its present branch and its other branch are for a GPU only.
    branches: list[tuple[bool, bool]] = []
    for word, condition, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if word == "if":
            on_gpu = bool(_GPU_MACRO.search(condition)) and "||" not in condition
            negated = bool(_NEGATION.search(condition))
            branches.append((on_gpu and not negated, on_gpu and negated and "&&" not in condition))
        elif word == "el" and branches:
            branches[-1] = branches[-1][::-1]
        elif word == "endif" and branches:
            branches.pop()
        if not any(for_gpu for for_gpu, _ in branches):
            kept.append((word + condition.rstrip(), text))
    return kept


# Most of a file is the same from one commit to the next.
@functools.lru_cache(maxsize=50_000)
def _cpp_definitions(block: str) -> tuple[Definition, ...]:
    if macro := _CPP_MACRO.match(block):
        rest = block[macro.end() :]
        own = Definition(without_renames(macro[1]), "", macro[0])
        return (own, *_cpp_definitions(rest)) if rest.strip() else (own,)
    if not block.strip():
        return ()
    head = _after_template(block)
    if call := _CPP_MACRO_CALL.match(head):
        # Such a macro defines what its first argument names, unless that is only a type or device.
        generic = len(call[2]) < 3 or call[2] in ("cpu", "gpu", "float", "double") or ":" in call[2]
        return (Definition(without_renames(call[1] if generic else call[2]), "", block),)
    kind = _CPP_TYPE.match(head)
    if not kind:
        return (Definition(*_cpp_name(head), block),)
    name = without_renames(kind[2])
    if kind[1] == "namespace" and not head.partition("{")[2].strip("} \n"):
        return ()
    if kind[1] == "enum":
        return (Definition(name, "", block),)
    opening, *members = _CPP_MEMBER_START.split(block)
    found = [Definition(name, "", opening)]
    for text in members:
        head = _after_template(text)
        is_method = "(" in head and "{" in head
        found.append(Definition(name, _cpp_name(head)[0] if is_method else "", text))
    return tuple(found)


def _after_template(text: str) -> str:
    while template := _CPP_TEMPLATE.match(text):
        text = text[template.end() :]
    return text


def _cpp_name(head: str) -> tuple[str, str]:
    before, bracket, _ = head[:400].partition("(")
    if bracket and not re.search(r"[=;{]", before) and (found := _CPP_FUNCTION.search(before)):
        owner, name = (without_renames(part or "") for part in found.groups())
        return (owner, name) if owner[:1].isupper() else (name, "")
    variable = None if head.startswith("using namespace") else _CPP_VARIABLE.search(before)
    return without_renames(variable[1]) if variable else "", ""


def _python_definitions(code: str) -> Iterator[Definition]:
    for kind, name, block in _python_blocks(_PYTHON_START.split(code)):
        if kind != "class":
            yield Definition(name, "", block)
            continue
        opening, *members = _PYTHON_MEMBER_START.split(block)
        yield Definition(name, "", opening)
        for _, member, text in _python_blocks(members):
            yield Definition(name, member, text)


def _python_blocks(pieces: list[str]) -> Iterator[tuple[str, str, str]]:
    decorators = ""
    for piece in pieces:
        if piece.lstrip().startswith("@"):
            decorators += f"{piece}\n"
            continue
        found = _PYTHON_NAME.match(piece)
        yield (found[1], found[2], decorators + piece) if found else ("", "", piece)
        decorators = ""
