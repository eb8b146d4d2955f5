// What a pointer and the keyboard do to a chart.
const DRAG_PX = 6, NEAR_PX = 5;

function followPointer(chart, box, actions, listen) {
  const { plot } = chart;
  let pressed = null;
  const at = (event) => {
    const { left, top } = plot.getBoundingClientRect(), x = event.clientX - left, y = event.clientY - top;
    const band = chart.bandAt(x, y, event.pointerType === "touch" ? 2 * NEAR_PX : NEAR_PX);
    return { x, y, band, time: chart.timeAt(x), row: band?.row ?? chart.rowAt(y) };
  };
  const dragged = (spot) => pressed && Math.abs(spot.x - pressed.x) > DRAG_PX && [pressed.time, spot.time].sort((a, b) => a - b);

  listen(plot, "pointerdown", (event) => {
    if (event.button) return;
    pressed = at(event);
    plot.setPointerCapture(event.pointerId);
    box.show(pressed, pressed.y);
  });
  listen(plot, "pointermove", (event) => {
    const spot = at(event), period = dragged(spot);
    plot.classList.toggle("on-band", Boolean(spot.band && !period));
    if (!period) return box.show(spot, spot.y);
    box.hide();
    box.shade(...period);
  });
  // Choosing waits for the click, or the page would move under a finger that is still tapping.
  let tapped = null;
  listen(plot, "pointerup", (event) => {
    const period = dragged(at(event));
    tapped = period ? null : pressed?.band;
    pressed = null;
    if (period && period[1] > period[0]) actions.zoom(...period);
  });
  listen(plot, "click", (event) => {
    if (tapped && event.detail < 2) actions.choose(tapped);
    tapped = null;
  });
  listen(plot, "dblclick", actions.reset);
  listen(plot, "pointercancel", () => { pressed = null; box.hide(); });
  listen(plot, "pointerleave", (event) => event.pointerType === "touch" || box.hide());
  listen(document, "pointerdown", (event) => plot.contains(event.target) || box.hide());
}

function followKeys(chart, box, actions, listen) {
  const { plot, edges, bands } = chart;
  let spot = { row: 0 };
  const within = (time) => time >= chart.get("view")[0] && time < chart.get("view")[1];
  const middle = (start, end) => (Math.max(start, chart.get("view")[0]) + Math.min(end, chart.get("view")[1])) / 2;
  const bandOver = (row, start, end) => bands
    .filter((band) => band.row === row && band.start < end && band.end >= start)
    .sort((a, b) => length(a) - length(b))[0];

  function read(next) {
    spot = next;
    box.show(spot);
    box.tip.scrollIntoView({ block: "nearest" });
  }

  function stepBuckets(step, row = spot.row) {
    if (!chart.buckets.length) return stepBands(step);
    const [first, last] = [chart.bucketAt(chart.get("view")[0]), chart.bucketAt(chart.get("view")[1] - 1)];
    const from = within(spot.time) ? chart.bucketAt(spot.time) : step < 0 ? last + 1 : first - 1;
    const bucket = clamp(from + step, first, last), [start, end] = edges.slice(bucket, bucket + 2);
    row = clamp(row, 0, chart.series.at(-1).row);
    read({ row, time: middle(start, end), band: bandOver(row, start, end) });
  }

  function stepBands(step) {
    // A row that repeats a band does not number it again, and it is no second stop.
    const seen = new Set(), isNew = (band) => band.label || !band.key || !seen.has(band.key);
    const stops = bands.filter((band) => chart.inView(band) && isNew(band) && seen.add(band.key));
    let from = stops.indexOf(spot.band);
    if (from < 0 && spot.band) from = stops.findIndex((band) => band.key === spot.band.key);
    if (from < 0) from = step < 0 ? stops.length : -1;
    const band = stops[clamp(from + step, 0, stops.length - 1)];
    if (band) read({ band, row: band.row, time: middle(band.start, band.end) });
  }

  function scale(factor) {
    const [start, end] = chart.get("view"), centre = within(spot.time) ? spot.time : (start + end) / 2;
    const half = ((end - start) * factor) / 2;
    actions.zoom(centre - half, centre + half);
  }

  listen(plot, "keydown", (event) => {
    const stride = event.shiftKey ? 10 : 1;
    const action = {
      ArrowRight: () => stepBuckets(stride),
      ArrowLeft: () => stepBuckets(-stride),
      End: () => stepBuckets(Infinity),
      Home: () => stepBuckets(-Infinity),
      ArrowDown: () => stepBands(stride),
      ArrowUp: () => stepBands(-stride),
      PageDown: () => (chart.buckets.length ? stepBuckets(0, spot.row + 1) : stepBands(10)),
      PageUp: () => (chart.buckets.length ? stepBuckets(0, spot.row - 1) : stepBands(-10)),
      Enter: () => spot.band && actions.choose(spot.band),
      "+": () => scale(0.5),
      "=": () => scale(0.5),
      "-": () => scale(2),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  listen(plot, "blur", box.hide);
}
