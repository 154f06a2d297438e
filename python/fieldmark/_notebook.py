"""A run as plain HTML, which also shows where a notebook's scripts do not run."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

_MOST_ROWS = 30
_MOST_PICTURES = 5


def run_html(summary: str, result: Mapping[str, Any], thumbnails: Mapping[str, str]) -> str:
    """The classes and subclasses with typical pictures, above what the command prints."""

    def row(name: str, marks: Iterable[Mapping[str, Any]] | None, hashes: Iterable[str]) -> str:
        phrases = (mark["text"] + (" [context]" if mark["kind"] == "context" else "") for mark in marks or [])
        shown = [thumbnails[each] for each in hashes if each in thumbnails][:_MOST_PICTURES]
        pictures = "".join(
            f'<img alt="{escape(name)}" style="height:64px;margin:1px;display:inline"'
            f' src="data:image/jpeg;base64,{escape(picture)}">'
            for picture in shown
        )
        cells = (f"<b>{escape(name)}</b>", "<br>".join(map(escape, phrases)), pictures)
        return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"

    classes = result.get("describe", {}).get("classes", [])[:_MOST_ROWS]
    judged = sorted(result.get("subclasses", {}).get("classes", []), key=lambda entry: entry["rank"])
    groups = [(entry["name"], group) for entry in judged for group in entry["groups"]][:_MOST_ROWS]
    tables = {
        "Field marks": [row(entry["name"], entry["marks"], entry["examples"]) for entry in classes],
        "Subclasses": [
            row(f"{name} {group['subclass']}", group["marks"], group["typical"]) for name, group in groups
        ],
    }
    parts = [f"<h4>{title}</h4><table>{''.join(rows)}</table>" for title, rows in tables.items() if rows]
    # The classes keep MathJax from typesetting a label with dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<pre>{escape(summary)}</pre></div>'
