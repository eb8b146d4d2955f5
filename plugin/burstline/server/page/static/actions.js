// What changes or takes away something: saving, deleting, the demo, downloads and copying.
import { alone, complain, send } from "./requests.js";

async function save(form) {
  const asked = new URLSearchParams(form.dataset.saving), name = form.elements.topic.value.trim();
  if (name) {
    const { topics } = await (await send("api/topics")).json();
    const isTaken = topics.some(({ topic }) => topic === name);
    if (isTaken && !confirm(`Replace what is saved as “${name}”?`)) return;
    asked.set("topic", name);
  }
  const { topic } = await (await send(`api/topics?${asked}`, { method: "POST" })).json();
  const link = document.createElement("a");
  link.href = `?${new URLSearchParams({ view: "saved", topic })}`;
  link.textContent = topic;
  form.querySelector("output").replaceChildren("Saved as ", link);
}

// Through fetch, so that a refusal is shown in words and slow work in the bar.
async function download(link, signal) {
  const response = await send(link.href, { signal }), saver = document.createElement("a");
  saver.download = /filename="(.+)"/.exec(response.headers.get("content-disposition"))[1];
  saver.href = URL.createObjectURL(await response.blob());
  saver.click();
  URL.revokeObjectURL(saver.href);
}

async function copy(button) {
  const text = button.parentElement.querySelector("pre");
  getSelection().selectAllChildren(text);
  // A page on plain HTTP has no clipboard unless it is local. The selection then has to do.
  const copied = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected";
}

// `go` shows an address, and `refreshIndices` lists the indices anew.
export function actOn(view, { go, refreshIndices }) {
  view.addEventListener("submit", (event) => {
    event.preventDefault();
    alone(() => save(event.target)).catch(complain);
  });
  view.addEventListener("click", (event) => {
    const target = event.target.closest("[data-download], [data-copy], [data-delete], [data-demo]");
    if (!target) return;
    event.preventDefault();
    const { dataset } = target;
    if ("copy" in dataset) copy(target);
    if ("download" in dataset) alone((signal) => download(target, signal)).catch(complain);
    if ("demo" in dataset) {
      alone(async () => (await send(`api/demo?${dataset.demo}`, { method: "POST" })).json())
        .then(({ index }) => Promise.all([refreshIndices(), go(new URLSearchParams({ index }))]))
        .catch(complain);
    }
    if ("delete" in dataset && confirm(`Delete what is saved as “${decodeURIComponent(dataset.delete)}”?`)) {
      alone(() => send(`api/topics?topic=${dataset.delete}`, { method: "DELETE" }))
        .then(() => go(new URLSearchParams({ view: "saved" }), { fresh: true, focus: "heading" }))
        .catch(complain);
    }
  });
  const closeMenus = (except) => {
    for (const menu of view.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
  };
  addEventListener("pointerdown", ({ target }) => closeMenus(target));
  view.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return;
    target.closest(".menu")?.querySelector("summary").focus();
    closeMenus(null);
  });
}
