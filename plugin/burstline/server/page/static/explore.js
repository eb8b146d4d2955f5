// Shows whatever the address says. Every control only changes the address.
import { actOn } from "./actions.js";
import { asked, fill, form, offerIndices } from "./form.js";
import { Refusal, alone, cancel, complain, lastLine, send } from "./requests.js";

const view = document.querySelector("#view");
const DATES_SUFFICE_MS = 20 * 86_400_000;
let chart = null, drawn = null, turn = 0; // `drawn` is the address of the view, less its selection.

const here = () => new URLSearchParams(location.search);
const cards = () => [...view.querySelectorAll(".card")];
const queryBox = () => form.querySelector("[name=query]");
const command = () => view.querySelector("[data-command]")?.dataset.command;

function changed(address, changes) {
  const next = new URLSearchParams(address);
  for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
  return next;
}
const unselected = (address) => String(changed(address, { burst: null, page: null }));

function go(address, options = {}) {
  if (String(address) !== String(here())) history.pushState(null, "", `?${address}`);
  return show(options);
}

// `focus` is where the focus goes, as the control that had it is about to be replaced.
async function show({ fresh = false, focus = null, reveal = false, since = performance.now() } = {}) {
  const own = ++turn, isNew = fresh || unselected(here()) !== drawn;
  view.setAttribute("aria-busy", true);
  try {
    if (isNew) showFrame();
    if (isNew) await alone(draw);
    else cancel();
    if (own === turn) await select({ reveal, focus });
    if (own !== turn) return;
    if (isNew && focus === "chart") chart?.focus();
    if (isNew && focus === "heading") view.querySelector("h1").focus();
    if (isNew) requestAnimationFrame(() => setTimeout(() => performance.measure("view", { start: since })));
  } catch (error) {
    // What is left of an earlier question must not pass for this one's answer.
    if (own === turn && drawn !== unselected(here())) clear();
    if (own === turn) complain(error);
  } finally {
    if (own === turn) view.setAttribute("aria-busy", false);
  }
}

function showFrame() {
  const address = here(), tab = address.get("view") === "saved" ? "saved" : "explore";
  const kept = Object.fromEntries(["index", "timezone"].map((name) => [name, address.get(name)]));
  for (const link of document.querySelectorAll("[data-tab]")) {
    link.search = changed("", { ...kept, view: link.dataset.tab === "saved" && "saved" });
    link.ariaCurrent = link.dataset.tab === tab ? "page" : null;
  }
  form.hidden = tab === "saved" || !address.has("index");
  fill(address);
  if (document.activeElement === document.body && !address.has("query")) queryBox().focus();
}

function clear() {
  chart?.destroy();
  chart = drawn = null;
  view.replaceChildren();
}

async function draw(signal) {
  const { html, title, answer, address } = await lastLine(`view${location.search}`, signal);
  if (address) { // The server chose the index, or put words in place of an example.
    history.replaceState(null, "", address);
    showFrame();
    return draw(signal);
  }
  clear();
  view.innerHTML = html; // The server's templates have escaped all outside text.
  drawn = unselected(here());
  document.title = `${title} · burstline`;
  document.querySelector("#announcement").textContent = answer ?? "";
  const figure = view.querySelector(".chart");
  if (!figure) return;
  // What is saved has no finer buckets, so there a zoom only enlarges.
  const zoom = here().get("zoom"), isSaved = command() === "report", period = zoom?.split("..").map(Date.parse);
  const mounted = await burstlineCharts.mount(figure, { remote: true, zoomed: Boolean(zoom) && !isSaved });
  if (isSaved && period?.[0] < period?.[1]) await mounted.look(period);
  if (figure.isConnected) chart = mounted;
  else mounted.destroy();
}

async function select({ reveal, focus }) {
  const address = here();
  const card = cards().find(({ dataset }) => dataset.key === address.get("burst")) ?? cards()[0];
  if (!card) return;
  card.open = true;
  chart?.select(address.has("burst") ? card.dataset.key : null);
  if (reveal) card.scrollIntoView({ block: "nearest" });
  const listing = card.querySelector(".listing"), page = address.get("page");
  if (!listing || (listing.dataset.shown ?? "") === (page ?? "")) return;
  listing.best ??= listing.innerHTML;
  const source = changed(listing.dataset.source, { page });
  listing.innerHTML = page ? (await alone((signal) => lastLine(`documents?${source}`, signal))).html : listing.best;
  listing.dataset.shown = page ?? "";
  if (focus?.step) (listing.querySelector(`[data-step=${focus.step}]:enabled`) ?? listing.querySelector(".pager span"))?.focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const address = asked(), old = here(), same = (name) => address.get(name) === old.get(name);
  // A zoom stays while the span does, so that settings can be tried on the same detail.
  const stays = address.has("query") && ["index", "query", "from", "to"].every(same);
  go(changed(address, { zoom: stays && old.get("zoom") }), { fresh: true, since: event.timeStamp });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]"), card = event.target.closest(".card");
  const button = event.target.closest("[data-page]");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (link?.getAttribute("href").startsWith("?") || link?.dataset.tab) {
    if (!isPlain) return;
    event.preventDefault();
    go(new URLSearchParams(link.search), { fresh: true, focus: link.dataset.focus ?? "heading" });
    if (link.dataset.focus) view.querySelector(".chart")?.scrollIntoView({ block: "nearest" });
    else scrollTo(0, 0);
  } else if (button) {
    const { page, step = "on" } = button.dataset;
    go(changed(here(), { burst: card.dataset.key, page }), { focus: { step } });
  } else if (card && !card.open && event.target.closest("summary")) {
    event.preventDefault();
    go(changed(here(), { burst: card.dataset.key, page: null }), { reveal: true });
  }
});

view.addEventListener("chart:select", ({ detail: { key } }) => {
  if (cards().some(({ dataset }) => dataset.key === key)) {
    go(changed(here(), { burst: key, page: null }), { reveal: true });
  }
});

view.addEventListener("chart:zoom", ({ detail }) => {
  const length = command() !== "report" && detail && detail.end - detail.start > DATES_SUFFICE_MS ? 10 : 19;
  const text = (ms) => new Date(ms).toISOString().slice(0, length) + (length > 10 ? "Z" : "");
  const [from, to] = detail ? [text(detail.start), text(detail.end + (length > 10 ? 999 : 0))] : [];
  // Stories have no buckets. A closer look at them is a search of that period.
  if (command() !== "discover") go(changed(here(), { zoom: detail && `${from}..${to}` }), { focus: "chart" });
  else if (detail) go(changed(here(), { from, to, burst: null, page: null }), { focus: "chart" });
});

document.querySelector("#stop").addEventListener("click", () => {
  cancel();
  complain(new Refusal({ message: "Stopped.", hint: "A shorter time range or a filter makes less work." }));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, select") || form.hidden) return;
  event.preventDefault();
  queryBox().select();
});
addEventListener("popstate", () => show());

const refreshIndices = async () => offerIndices((await (await send("api/indices")).json()).indices);
actOn(view, { go, refreshIndices });
show();
refreshIndices().catch(() => {}); // The view tells of a server in trouble, and may not need the list.
