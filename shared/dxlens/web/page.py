"""Self-contained HTML pages, which open offline."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

STATIC = Path(__file__).parent / "static"


def templates(package: str) -> Environment:
    """The templates in a package's `templates` folder. They escape every value."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render_page(title: str, body_html: str) -> str:
    style = (STATIC / "theme.css").read_text("utf-8")
    page = templates("dxlens.web").get_template("page.html")
    return page.render(title=title, style=Markup(style), body=Markup(body_html))
