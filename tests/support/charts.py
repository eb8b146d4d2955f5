"""Finding the parts of a chart that Vega has drawn in the browser."""

BANDS, TRACKS = ".role-band path", ".role-track path"
TICKS, TIME_LABELS = ".role-axis-tick line", ".role-axis-label text[text-anchor=middle]"

_BOXES = """nodes => nodes.map(node => {
    const {left, top, right, bottom} = node.getBoundingClientRect();
    return {left, top, right, bottom, text: node.textContent};
})"""


def boxes(page, selector):
    """Of those that show, in the order in which they are drawn."""
    found = page.locator(selector).evaluate_all(_BOXES)
    return [box for box in found if box["right"] > box["left"] or box["bottom"] > box["top"]]


def texts(page, selector):
    return [box["text"] for box in boxes(page, selector) if box["text"]]


def share(page, x):
    """Where `x` lies across the plotting area, from 0 to 1."""
    area = _area(page)
    return (x - area["left"]) / (area["right"] - area["left"])


def shares(page, selector=BANDS):
    """Where the first such part begins and ends."""
    box = boxes(page, selector)[0]
    return [share(page, box["left"]), share(page, box["right"])]


def point(page, across):
    """A point in the first panel or lane."""
    area = _area(page)
    return area["left"] + across * (area["right"] - area["left"]), area["top"] - 3


def ticks(page):
    """Each label of the time axis, with the share at which its tick stands."""
    places = [share(page, (box["left"] + box["right"]) / 2) for box in boxes(page, TICKS)]
    return sorted(zip(texts(page, TIME_LABELS), places, strict=True), key=lambda tick: tick[1])


def drag(page, start, end):
    page.mouse.move(*point(page, start))
    page.mouse.down()
    page.mouse.move(*point(page, end))
    page.mouse.up()


def read_out(page):
    """The lines of the box over the chart, if it is open."""
    return texts(page, ".tip > *")


def _area(page):
    return boxes(page, f".role-axis-grid line, {TRACKS}")[0]
