"""The Atom feed: an entry for each incident that was tracked or accepted, on any machine."""

from __future__ import annotations

import uuid
from urllib.parse import urlencode
from xml.etree import ElementTree

from ..bisect.confirmation import in_words
from ..incidents import ledger
from ..incidents.wording import state_words
from ..util.console import counted
from ..util.formats import printable
from ..workspace import Workspace

NAME = "feed.xml"
_MOST_ENTRIES = 200


def feed(workspace: Workspace) -> bytes:
    rows = sorted(ledger.entries(workspace.results_dir), key=lambda row: row.date, reverse=True)
    project = str(workspace.config.get("project_url"))
    root = ElementTree.Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = rows[0].date if rows else "1970-01-01T00:00:00Z"
    _fill(root, "#/incidents", id=_urn(project), title="MXNet speed: incidents", updated=updated)
    ElementTree.SubElement(ElementTree.SubElement(root, "author"), "name").text = "mxbench"
    for row in rows[:_MOST_ENTRIES]:
        query = urlencode({"series": f"{row.machine}/{row.series}", "id": row.id})
        change = row.fault or f"up to {in_words(row.ratio)}"
        _fill(
            ElementTree.SubElement(root, "entry"),
            f"#/incident?{query}",
            id=_urn(project, *row.key),
            title=f"{row.title} ({state_words(row)})",
            updated=row.date,
            summary=f"{row.id}: {change}, in {counted(len(row.cases), 'case')}, on {row.machine}.",
        )
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def is_published(workspace: Workspace) -> bool:
    """Whether the site is there, and tells of every incident as it now stands."""
    path = workspace.root / str(workspace.config.get("html_dir", "html")) / NAME
    return path.exists() and path.read_bytes() == feed(workspace)


def _fill(element: ElementTree.Element, address: str, **texts: str) -> None:
    for tag, text in texts.items():
        ElementTree.SubElement(element, tag).text = printable(text)
    ElementTree.SubElement(element, "link", href=f"index.html{address}")


def _urn(*names: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(names)).urn
