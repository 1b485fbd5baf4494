"""An explanation as one page that opens offline, drawn by the review page's own modules."""

import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import msgspec

from dxlens.api.explanations import Explanation
from dxlens.web.assets import STATIC
from dxlens.web.page import render_template

_ENTRY = STATIC / "explain" / "offline.js"
_IMPORTED = re.compile(r'(?<= from ")\.[^"]+(?=";)')


def render_explanation(text: str | Mapping[str, str], explanation: Explanation) -> str:
    """`text` is the note, or each of an encounter's notes by its id."""
    texts = {"": text} if isinstance(text, str) else dict(text)
    data = {"texts": texts, "explanation": msgspec.to_builtins(explanation)}
    modules: dict[str, str] = {}
    entry = _embed(_ENTRY, modules)
    return render_template(
        "explanation.html",
        ["controls", "note", "explanation"],
        title=f"Explanation of {explanation.code}",
        explanation=explanation,
        data=data,
        entry=entry,
        modules=modules,
        # A note cannot hold its own hash, and the same explanation gives the same file.
        nonce=sha256(msgspec.json.encode(data)).hexdigest(),
    )


def _embed(path: Path, modules: dict[str, str]) -> str:
    """Put a module and all that it imports in an import map, and give its name there.

    A data URL has no folder to resolve `./dom.js` from, so each import becomes such a name.
    """
    name = path.resolve().relative_to(STATIC.resolve()).as_posix()
    if name not in modules:
        source = _IMPORTED.sub(
            lambda imported: _embed(path.parent / imported[0], modules), path.read_text("utf-8")
        )
        modules[name] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
    return name
