"""What commit 11e1f81 was given to write `store.tar.xz`, in an empty folder, with `DIR` as `store`:

burstline index early.jsonl --index news-a --id-field id --data-dir DIR
burstline index corrected.jsonl --index news-a --id-field id --data-dir DIR
burstline index late.jsonl --index news-b --id-field id --data-dir DIR
burstline detect "flood -dam" --index news-a --save --data-dir DIR
burstline watch watch.toml --once --now 2024-03-09T00:00Z --data-dir DIR
"""

from datetime import UTC, datetime, timedelta

WATCH = """
[defaults]
index = "news-a"
window = "8d"
[topics.bare]
query = "flood"
[topics.marks]
query = "flood -dam"
[topics.unbalanced]
query = "flood (dam"
"""


def _row(number, hour, title):
    time = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(hours=hour)
    return {
        "id": f"n{number}",
        "time": time.isoformat(),
        "title": title,
        "body": f"Report {number} from the river valley",
        "status": (99, 200, 503)[number % 3],
    }


def early():
    steady = [_row(n, n, "Flood warning" if n % 20 == 0 else "Market day") for n in range(190)]
    titles = ("Flooding at the dam", "Floods close roads")
    return steady + [_row(200 + n, 100 + n / 10, titles[n % 2]) for n in range(40)]


def corrected():
    """Replaces an article, which leaves a deleted one in the index."""
    return [_row(1, 1, "Negotiations on the levee")]


def late():
    return [_row(300 + n, 200 + n, "Flood report") for n in range(10)]
