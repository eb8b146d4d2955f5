"""`kibana export` and `install`: the dashboard for what is saved."""

import logging
from datetime import UTC, datetime

from burstline.backends.base import Backend
from burstline.domain.commands import DashboardOptions
from burstline.domain.links import absolute_link
from burstline.kibana.importing import import_objects, sign_in_headers, space_url
from burstline.kibana.objects import Dashboard, opening_range, saved_objects
from burstline.query.discover_link import DataView, data_view_of
from burstline_indexer.cluster.access import ClusterAccess

_log = logging.getLogger(__name__)


def plan_dashboard(backend: Backend, options: DashboardOptions) -> Dashboard:
    runs = backend.store(options.prefix).latest_runs(saved_only=True)
    sources = [data_view_of(run.result) for run in runs if run.result]
    # Until a topic has run, nobody knows whether an index holds times or only dates.
    sources += [
        DataView(name, options.time_field, kind)
        for name in options.indices
        for kind in (False, True)
    ]
    if not sources:
        _log.warning(
            "no saved topic was found, so links to documents will lack their data view. "
            "Give the cluster's `url` once a topic is saved, or name the articles with `indices`."
        )
    return Dashboard(
        prefix=options.prefix,
        sources=sources,
        time_range=opening_range(runs, datetime.now(UTC)),
        opensearch=options.opensearch or backend.is_opensearch,
    )


def install_dashboard(
    backend: Backend,
    options: DashboardOptions,
    access: ClusterAccess,
    kibana_url: str,
    space: str | None,
) -> str:
    """Import the dashboard, or bring it up to date, and give its address."""
    base = space_url(kibana_url, space)
    headers = sign_in_headers(kibana_url, access)
    dashboard = plan_dashboard(backend, options)
    objects = saved_objects(dashboard)
    renamed = import_objects(base, objects, headers, access)
    product = "OpenSearch Dashboards" if dashboard.opensearch else "Kibana"
    _log.info("Imported %d objects for %s.", len(objects), product)
    if any(source.view_id in renamed for source in dashboard.sources):
        _log.warning(
            "another space already holds the data views that links to documents name, so "
            "Kibana gave these copies other ids. Share the originals with this space."
        )
    return absolute_link(base, f"dashboards#/view/{renamed.get(dashboard.id, dashboard.id)}")
