// Talks to the server, and shows its progress and its errors.
const working = document.querySelector("#working"), problem = document.querySelector("#problem");
const SLOW_MS = 250;
let latest = new AbortController();

export class Refusal extends Error {
  constructor({ message, hint }) {
    super(message);
    this.hint = hint;
  }
}

export function cancel() {
  latest.abort();
  working.hidden = true;
}

export function complain(error) {
  if (error?.name === "AbortError") return;
  problem.hidden = !error;
  if (!error) return;
  const known = error instanceof Refusal;
  say(problem.firstElementChild, known ? error.message : "The server did not answer.");
  say(problem.lastElementChild, known ? error.hint : "Check that `burstline serve` is running, and try again.");
}

function say(node, text) {
  const code = (textContent) => Object.assign(document.createElement("code"), { textContent });
  node.replaceChildren(...text.split(/`([\w -]+)`/).map((part, place) => (place % 2 ? code(part) : part)));
}

export async function send(url, options) {
  const response = await fetch(url, options);
  if (response.status === 401) location.reload(); // The server then asks for its token.
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

// Runs a task that takes an AbortSignal. It cancels the one before, and shows a bar if it is slow.
export async function alone(task) {
  cancel();
  complain(null);
  const { signal } = (latest = new AbortController());
  showProgress({});
  const timer = setTimeout(() => { working.hidden &&= signal.aborted; }, SLOW_MS);
  try {
    return await task(signal);
  } finally {
    clearTimeout(timer);
    if (!signal.aborted) working.hidden = true;
  }
}

// The last line of an answer in JSON Lines. Those before it tell of progress.
export async function lastLine(url, signal) {
  const reader = (await send(url, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read();
    signal.throwIfAborted();
    if (done) throw new Error("The answer was cut short.");
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.message) throw new Refusal(line);
      if (!line.progress) return line;
      showProgress(line.progress);
    }
  }
}

function showProgress({ label, done, total }) {
  const bar = working.querySelector("progress");
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  working.querySelector("#step").textContent = `${label || "Working"}…`;
}
