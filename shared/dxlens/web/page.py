"""Self-contained HTML pages, which open offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dxlens.web.assets import STATIC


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
    return render_template("page.html", ["report"], title=title, body=Markup(body_html))


def render_template(name: str, styles: list[str], **values: object) -> str:
    """`page.html` or a template that extends it, with the theme and the named style sheets."""
    sheets = [STATIC / "styles" / f"{style}.css" for style in ("theme", *styles)]
    style = Markup("\n".join(sheet.read_text("utf-8") for sheet in sheets))
    logo = Markup((STATIC / "icon.svg").read_text("utf-8"))
    return templates("dxlens.web").get_template(name).render(style=style, logo=logo, **values)
