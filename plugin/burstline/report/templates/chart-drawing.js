// Vega's drawing of a chart, and the box that reads it out.
const MOST_VALUES = 12;
// The interpreter (`ast`) and the lack of styles keep Vega within a strict content security policy.
const EMBEDDING = { mode: "vega", renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip: false, hover: false };
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const length = (band) => band.end - band.start;
let mounted = 0;

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function place(node, box) {
  for (const [side, px] of Object.entries(box)) node.style[side] = `${px}px`;
}

// The drawing: where things lie in it, in pixels from the plot's corner, and what is in view.
async function drawn(figure) {
  const plot = figure.querySelector(".plot"), spec = JSON.parse(figure.querySelector("script").textContent);
  const hatch = figure.querySelector("pattern");
  hatch.id += `-${++mounted}`; // Another figure's may be hidden, and would then paint nothing.
  figure.style.setProperty("--hatch", `url(#${hatch.id})`);
  spec.width = plot.clientWidth || spec.width;
  const { view, finalize } = await vegaEmbed(figure.querySelector(".drawing"), spec, EMBEDDING);
  figure.querySelectorAll(".still").forEach((still) => still.remove());
  const get = (name) => view.signal(name), edges = get("edges"), { rows, buckets, series } = spec.usermeta;
  const bands = view.data("bands").slice().sort((a, b) => a.row - b.row || a.start - b.start);
  const xOf = (time) => get("left") + clamp(view.scale("x")(time), 0, get("plotWidth"));
  const inView = (band) => band.end >= get("view")[0] && band.start <= get("view")[1];
  const levelOf = (band) => get("top") + band.y + band.height / 2;
  return {
    plot, get, edges, rows, buckets, series, bands, xOf, levelOf, inView, finalize, whole: get("view"),
    set: (name, value) => view.signal(name, value).runAsync(),
    timeAt: (x) => view.scale("x").invert(clamp(x - get("left"), 0, get("plotWidth"))),
    bucketAt: (time) => clamp(edges.findLastIndex((edge) => edge <= time), 0, buckets.length - 1),
    rowAt: (y) => Math.min(rows.findLastIndex((row) => row.bottom + get("top") < y) + 1, rows.length - 1),
    // The narrowest band within a few pixels, so that thin ones and flares can be hit too.
    bandAt(x, y, reach) {
      const above = (band) => Math.max(Math.abs(y - levelOf(band)) - band.height / 2, 0);
      return bands
        .filter((band) => above(band) < 2 * reach && inView(band))
        .filter((band) => xOf(band.start) - reach < x && x < xOf(band.end) + reach)
        .sort((a, b) => above(a) - above(b) || length(a) - length(b))[0];
    },
  };
}

// The box that reads out a spot: { time, row, band }.
function readout(figure, chart) {
  const tip = figure.querySelector(".tip"), cursor = figure.querySelector(".cursor");

  function shade(start, end, top = 0, height = chart.rows.at(-1).bottom) {
    const left = chart.xOf(start);
    place(cursor, { left, width: chart.xOf(end) - left, top: chart.get("top") + top, height });
    cursor.hidden = false;
  }

  function values(bucket, row) {
    const own = chart.series.findLastIndex((series) => series.row <= row);
    const first = Math.max(0, Math.min(own - MOST_VALUES / 2, chart.series.length - MOST_VALUES));
    return chart.series.slice(first, first + MOST_VALUES)
      .map((series) => element("div", element("span", series.name), element("b", series.values[bucket])));
  }

  function show({ time, row, band }, y) {
    const lines = [], isLane = !chart.series.some((series) => series.row === row);
    cursor.hidden = true;
    if (band && isLane) {
      shade(band.start, band.end, band.y - 3, band.height + 6);
      lines.push(element("b", chart.rows[row].title));
    } else if (chart.buckets.length) {
      const bucket = chart.bucketAt(time);
      shade(chart.edges[bucket], chart.edges[bucket + 1]);
      lines.push(element("b", chart.buckets[bucket]), ...values(bucket, row));
    } else if (chart.rows[row]) lines.push(element("b", chart.rows[row].title));
    if (band) lines.push(element("p", band.description));
    tip.replaceChildren(...lines);
    tip.hidden = !lines.length;
    place(tip, { left: 0 }); // Or the figure's edge would narrow it.
    const { offsetLeft, offsetTop, clientWidth } = chart.plot, x = offsetLeft + chart.xOf(time);
    const left = x > clientWidth / 2 ? x - tip.offsetWidth - 14 : x + 14;
    const level = offsetTop + (y ?? chart.get("top") + (band && isLane ? band.y : chart.rows[row].bottom));
    const above = level - tip.offsetHeight - 12;
    place(tip, {
      left: clamp(left, 0, figure.clientWidth - tip.offsetWidth),
      top: above < Math.max(0, -figure.getBoundingClientRect().top) ? level + 22 : above,
    });
  }

  return { show, shade, tip, hide: () => { tip.hidden = cursor.hidden = true; } };
}
