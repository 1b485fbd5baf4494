"""Filters, counts, sorts and pages the worklist."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from dxlens.api.reviews import STATUSES, ReviewQuery, ReviewSummary
from dxlens_services.gateway.reviews.tables import reviews

SUMMARY = [reviews.c[name] for name in ReviewSummary.__struct_fields__]


class Matches(NamedTuple):
    page: list[ReviewSummary]
    total: int
    counts: dict[str, int]


def search(connection: sa.Connection, query: ReviewQuery) -> Matches:
    unwanted = [status for status in STATUSES if not _is_wanted(status, query)]
    rows = _matching(query)
    counting = sa.select(rows.c.status, sa.func.count()).group_by(rows.c.status)
    # With IN, SQLite would take the index of the status, and then sort all that it finds.
    paging = sa.select(rows.c.id).where(rows.c.status.not_in(unwanted))
    paging = paging.order_by(*_order(rows, query)).offset(query.offset).limit(query.limit)
    # One statement gives the counts and the page's ids, so that words are looked for only once.
    both = sa.union_all(counting, sa.select(paging.subquery().c.id, sa.literal(0)))
    found: dict[str, int] = dict(connection.execute(both).tuples().all())
    counts: dict[str, int] = {status: found.pop(status, 0) for status in STATUSES}
    total = sum(count for status, count in counts.items() if status not in unwanted)
    page = sa.select(*SUMMARY).where(reviews.c.id.in_(found)).order_by(*_order(reviews, query))
    return Matches([ReviewSummary(*row) for row in connection.execute(page)], total, counts)


def _is_wanted(status: str, query: ReviewQuery) -> bool:
    return query.status in (None, status) or (query.status == "open" and status != "done")


def _matching(query: ReviewQuery) -> sa.FromClause:
    """What is needed to count and sort the reviews that match, whatever their status."""
    rows = sa.select(*{reviews.c[name]: None for name in ("id", "status", query.sort)})
    if query.setting:
        rows = rows.where(reviews.c.setting == query.setting)
    words = query.q.casefold().split()
    if not words:
        return rows.subquery()
    # No index finds words, and one pass over the table beats visiting it in an index's order.
    rows = rows.where(*(reviews.c.search_text.contains(word, autoescape=True) for word in words))
    return rows.cte().prefix_with("MATERIALIZED")


def _order(rows: sa.FromClause, query: ReviewQuery) -> list[sa.ColumnElement[Any]]:
    """A review with no date counts as the earliest, on both databases."""
    columns = rows.c[query.sort], rows.c.id
    first, tie = (column.desc() if query.descending else column.asc() for column in columns)
    if query.sort == "date":
        first = first.nulls_last() if query.descending else first.nulls_first()
    return [first, tie]
