// Keeps the search form and the address in step.
export const form = document.querySelector("#search");
const find = (selector) => form.querySelector(selector);
const topics = find("#topics"), filters = find("#filters"), range = find("#range");
const named = [...form.elements].filter((control) => control.name && control.name !== "filter");
// The page itself holds these, and a new question drops them.
const PASSING = ["view", "topic", "zoom", "burst", "page", "like"];

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

function addTopic(query) {
  const topic = copyOf("topic");
  topic.querySelector("input").value = query;
  topics.append(topic);
  find("#compare").disabled = topics.children.length >= topics.dataset.most;
  return topic.querySelector("input");
}

// A part of the address that has no control of its own is a chip, so that nothing acts unseen.
function addChip(name, value) {
  const chip = copyOf("chip"), text = name === "filter" ? value : `${name}: ${value}`;
  Object.assign(chip.querySelector("input"), { name, value });
  chip.querySelector("span").textContent = text;
  chip.querySelector("button").setAttribute("aria-label", `Remove ${text}`);
  filters.append(chip);
}

function offer(select, value, text = value) {
  const known = [...select.options].find((option) => option.value === value);
  if (known) known.text = text === value ? known.text : text;
  else select.add(new Option(text, value));
}

export function offerIndices(indices) {
  for (const { name, documents } of indices) {
    offer(form.elements.index, name, documents == null ? name : `${name} (${documents.toLocaleString("en")})`);
  }
}

export function fill(address) {
  const queries = address.has("query") ? address.getAll("query") : [""];
  while (topics.children.length > queries.length) topics.lastChild.remove();
  for (const [place, query] of queries.entries()) {
    // The boxes are kept, so that the one being typed in keeps the focus.
    (topics.children[place]?.querySelector("input") ?? addTopic(query)).value = query;
  }
  find("#compare").disabled = queries.length >= topics.dataset.most;
  for (const control of named) {
    const value = address.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = value === control.value;
    else {
      if (control.options && value) offer(control, value);
      control.value = value;
    }
  }
  filters.replaceChildren();
  find("#new-filter").value = "";
  const hasControl = (name) => name === "query" || named.some((control) => control.name === name);
  for (const [name, value] of address) if (!hasControl(name) && !PASSING.includes(name)) addChip(name, value);
  range.value = address.get("from") ?? "";
  if (address.has("to") || range.selectedIndex < 0) range.value = "custom";
  find("#between").hidden = range.value !== "custom";
  find("#model").hidden = !["kleinberg", "beta", "gamma", "delta", "paper"].some((name) => address.has(name));
  form.elements.kleinberg.checked = !find("#model").hidden;
  const changed = named.filter((it) => it.closest("#options") && address.has(it.name)).length;
  find("#more").textContent = changed ? `Options (${changed})` : "Options";
  form.querySelectorAll("[data-steps]").forEach(moveSlider);
}

export function asked() {
  const pairs = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
  const isIndex = ([name]) => name === "index";
  return new URLSearchParams(pairs.filter(([, value]) => value).sort((a, b) => isIndex(b) - isIndex(a)));
}

const boxOf = (slider) => slider.parentElement.querySelector("[name]");

function moveSlider(slider) {
  const steps = slider.dataset.steps.split(" "), box = boxOf(slider), value = box.value || box.placeholder;
  slider.value = steps.includes(value) ? steps.indexOf(value) : steps.findLastIndex((step) => +step <= +value);
  slider.setAttribute("aria-valuetext", value);
}

form.addEventListener("input", ({ target }) => {
  if (!target.dataset.steps) return;
  const step = target.dataset.steps.split(" ")[target.value];
  boxOf(target).value = step === "auto" ? "" : step;
});

// A choice acts at once. Typed text waits for Enter.
form.addEventListener("change", ({ target }) => {
  if (!target.matches("select, [type=checkbox], [type=range]")) return;
  const { from, to } = form.elements;
  if (target === range) {
    find("#between").hidden = range.value !== "custom";
    if (range.value === "custom") return from.focus();
    [from.value, to.value] = [range.value, ""];
  }
  if (target.name === "kleinberg" && !target.checked) {
    for (const control of named.filter((it) => it.closest("#model"))) {
      if (control.type === "checkbox") control.checked = false;
      else control.value = "";
    }
  }
  // Another index has other fields and other dates.
  if (target.name === "index") {
    filters.replaceChildren();
    from.value = to.value = form.elements.by.value = "";
  }
  form.requestSubmit();
});

form.addEventListener("click", ({ target }) => {
  if (target.id === "compare") addTopic("").focus();
  if (target.id === "more") {
    const open = (find("#options").hidden = !find("#options").hidden) === false;
    target.setAttribute("aria-expanded", open);
  }
  if (target.matches(".remove")) {
    const isTopic = target.closest(".topic");
    target.parentElement.remove();
    (isTopic ? topics.querySelector("input") : find("#new-filter")).focus();
    form.requestSubmit();
  }
});

find("#zones").append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => new Option(zone)));
