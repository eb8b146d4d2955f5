"""Cancelled work stops at the embedded engine's next search."""

from threading import Event

import pytest

from burstline.domain.options import Scope
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import Query
from burstline_indexer.core.cancellation import Cancelled, cancelled_by
from tests.support.streams import load


def test_no_search_starts_once_the_work_is_cancelled(embedded):
    stop = Event()
    scope = Scope(index=load(embedded, [(0, "river flood"), (60, "dry land")]))
    with embedded.backend.open(scope) as snapshot, cancelled_by(stop):
        assert snapshot.count(Query("flood"), ALL_TIME) == 1
        stop.set()
        with pytest.raises(Cancelled):
            snapshot.count(Query("land"), ALL_TIME)
