"""A search of the code set, which holds every code and not only those that the models score."""

import msgspec


class CodeQuery(msgspec.Struct, forbid_unknown_fields=True):
    """`q` is the start of a code, words of a title, or a name such as CHF.

    `date` is ISO, and picks the release. It defaults to today.
    """

    q: str = ""
    limit: int = 20
    offset: int = 0
    date: str | None = None


class ListedCode(msgspec.Struct):
    """`replacements` are the codes that took the place of a retired one.

    `matched` is the Index entry or the name that the query matched, if it was not the title.
    """

    code: str
    title: str
    billable: bool | None
    replacements: list[str]
    matched: str | None = None


class CodePage(msgspec.Struct):
    """The best of `total` matches."""

    system: str | None
    total: int
    codes: list[ListedCode]
