"""A diagram in every form that it can take."""

from base64 import b64encode
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cuecard.core.errors import CuecardError, install_extra
from cuecard.pictures.diagram import Diagram
from cuecard.pictures.mermaid import mermaid
from cuecard.pictures.svg import svg

ZOOM = 2
LONGEST_SIDE = 16_000
"""Pixels. A larger picture is scaled down, since its memory grows with its area."""


class Picture:
    """A diagram that shows itself in a notebook, and can be saved as Mermaid, SVG or PNG.

    Args:
        diagram: The boxes and arrows to draw.
    """

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram

    @property
    def mermaid(self) -> str:
        """The picture as Mermaid text."""
        return mermaid(self.diagram)

    def svg(self) -> str:
        """The picture as SVG text."""
        return svg(self.diagram)

    def png(self) -> bytes:
        """The picture as a PNG, drawn with the installed fonts. It needs the `png` extra."""
        if not find_spec("resvg_py"):
            raise CuecardError(f"A PNG needs an extra, unlike an SVG. {install_extra('png')}")
        from xml.etree.ElementTree import fromstring

        from resvg_py import svg_to_bytes

        text = self.svg()
        size = fromstring(text).attrib
        zoom = min(ZOOM, LONGEST_SIDE / max(int(size["width"]), int(size["height"])))
        return svg_to_bytes(text, zoom=zoom)

    def save(self, path: str | Path) -> None:
        """Write the picture to a file.

        Args:
            path: Where to write. Its suffix chooses the format: .mmd, .md, .svg or .png.
        """
        forms = {
            ".mmd": self.mermaid.encode,
            ".md": f"```mermaid\n{self.mermaid}```\n".encode,
            ".svg": lambda: self.svg().encode(),
            ".png": self.png,
        }
        path = Path(path)
        if path.suffix.lower() not in forms:
            raise CuecardError(f"Cannot tell what to write to '{path}'. End it in one of {', '.join(forms)}.")
        path.write_bytes(forms[path.suffix.lower()]())

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """Jupyter prefers the SVG. The PNG is for viewers that show no SVG."""
        bundle = {"text/plain": repr(self), "image/svg+xml": self.svg()}
        return bundle | ({"image/png": b64encode(self.png()).decode()} if find_spec("resvg_py") else {})

    def __repr__(self) -> str:
        return f"<Picture of {self.diagram.title}>"
