"""Pictures and pages, which show inline in a notebook."""

import html
import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Picture:
    """A plot, as the contents of a PNG or SVG file."""

    data: bytes = field(repr=False)
    format: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture to a file, whose name must end as its format does."""
        _write(path, self.data, "." + self.format)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None


@dataclass(frozen=True)
class Page:
    """A report, as one page of HTML that needs no other file."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page to a file whose name ends in .html."""
        _write(path, self.html.encode(), ".html", ".htm")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's. Without a base, its links would lead to the notebook.
        page = html.escape(self.html.replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = "width: 100%; height: 800px; border: 0; background: white"
        return f'<div><iframe sandbox="allow-scripts" title="vkann report" style="{style}" srcdoc="{page}"></iframe></div>'


def _write(path: str | os.PathLike[str], contents: bytes, *suffixes: str) -> None:
    if Path(path).suffix.lower() not in suffixes:
        raise ValueError(f"{os.fspath(path)}: the contents are {suffixes[0]}, so the name must end in that")
    Path(path).write_bytes(contents)
