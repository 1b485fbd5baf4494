"""A caller and its scopes."""

from typing import Literal, NamedTuple, get_args

from dxlens.errors import ForbiddenError

Scope = Literal["predict", "explain", "records", "review"]
SCOPES: frozenset[str] = frozenset(get_args(Scope))


class Principal(NamedTuple):
    """`name` owns jobs and stands in the audit log. Its prefix says how it was proved."""

    name: str
    scopes: frozenset[str]

    def require(self, scope: Scope) -> None:
        if scope not in self.scopes:
            raise ForbiddenError(f"This call needs the {scope} scope.")


# With no credentials set, anyone on the machine may predict. Stored notes need the private link.
LOCAL_USER = Principal("local", SCOPES - {"review"})
LINK_USER = Principal("local", SCOPES)
