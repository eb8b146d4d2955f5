"""What the chart of a real search holds."""

import numpy as np

from burstline.report.views.detect import detect_report
from tests.support.streams import DAY, HOUR, at, detect, load


def usual(days):
    times = np.random.default_rng(1).uniform(0, days * DAY, 1500)
    return [(time, f"the ferry left berth{number}") for number, time in enumerate(times)]


def test_the_bars_under_a_band_add_up_to_the_hits_that_it_names(embedded):
    surge = [(100 * DAY + 9 * HOUR + 20 * n, f"the ferry sank cabin{n}") for n in range(31)]
    result = detect(embedded, load(embedded, usual(300) + surge), "ferry")
    _, everything, counted = detect_report(result).picture.chart.panels
    [band], [burst] = counted.bands, result.bursts
    hits, expected = (sum(filter(None, series.values)) for series in counted.series)
    assert f"{hits} hits" in band.description
    assert (hits, round(expected, 2)) == (burst.hits, round(burst.expected, 2))
    assert max(filter(None, everything.series[0].values)) > hits


def test_a_few_stray_old_articles_do_not_stretch_the_chart(embedded):
    strays = [(-days * DAY, "an old ferry") for days in (3400, 3310, 3305, 3300, 1870, 1330, 1060)]
    result = detect(embedded, load(embedded, strays + usual(1150)), "ferry")
    assert detect_report(result).picture.chart.start > at(-8 * DAY)
