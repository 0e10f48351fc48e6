"""Prepared statements on PostgreSQL, which would otherwise spend half its time planning the same queries."""

from typing import Any, Self

import psycopg

MOST_PARAMETERS = 65_535
"""The protocol's limit, which Django 5.2 doesn't heed when it deletes or inserts many rows."""


class PreparingCursor(psycopg.Cursor[Any]):
    """Sends a query apart from its values, so that its plan can be kept, unless the values are too many.

    `QuerySet.iterator` has a cursor of its own, to which the limit still applies.
    """

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        if params and len(params) > MOST_PARAMETERS:
            query, params = psycopg.ClientCursor(self.connection).mogrify(query, params), None
        return super().execute(query, params, **options)


PREPARE = {"server_side_binding": True, "prepare_threshold": 3, "cursor_factory": PreparingCursor}
"""Django's options for a connection that prepares a query once it has come three times."""
