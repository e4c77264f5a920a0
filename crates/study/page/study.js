// The participant's screens. The server holds their place; this shows whatever it says is due.

import { readDrawing } from "./drawing.js";
import { OutOfStep, call } from "./server.js";
import { Stage } from "./stage.js";

/** @typedef {import("./server.js").State} State */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page lacks its #${id}.`);
  return found;
}
const part = (/** @type {string} */ id) => element(id, HTMLElement);

const form = element("questions", HTMLFormElement);
let label = new URLSearchParams(location.search).get("participant") ?? "";
/** @type {Stage | undefined} */
let stage;
/** @type {{ticket: string, shown: number} | null} */
let trial = null;

/** @param {string} text */
function notify(text) {
  // A screen reader repeats an alert each time that it is set.
  if (part("notice").textContent !== text) part("notice").textContent = text;
}

/**
 * @param {string} route
 * @param {object | null} body
 * @returns {Promise<State>}
 */
async function ask(route, body) {
  return JSON.parse(new TextDecoder().decode(await call(own(route), body, notify)));
}

/** Each tab speaks for the participant of its own link. */
const own = (/** @type {string} */ route) => (label ? `${route}?${new URLSearchParams({ participant: label })}` : route);

/**
 * Puts the label in the address, so that a reload finds the same participant.
 * @param {string} next
 */
function setLabel(next) {
  label = next;
  history.replaceState(null, "", own(location.pathname));
}

/** @param {string} name */
function showScreen(name) {
  for (const screen of ["welcome", "trial", "done"]) part(screen).hidden = screen !== name;
  part(name).querySelector("h1")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {boolean} paused */
function setPaused(paused) {
  if (stage) stage.paused = paused;
  part("pause").textContent = paused ? "Play" : "Pause";
}

/** @param {import("./server.js").Settings} study */
function prepare(study) {
  part("introduction").textContent = study.introduction;
  document.body.dataset.look = study.look;
  part("count").textContent = String(study.trials);
  part("simulated").hidden = !study.simulated;
  if (study.actions.length > 0) {
    const list = Object.assign(document.createElement("select"), { id: "action", name: "action", required: true });
    const choices = study.actions.map((action) => new Option(action.replaceAll(/[-_]/g, " "), action));
    list.append(new Option("Choose one", ""), ...choices);
    part("action").replaceWith(list);
  }
  return new Stage(element("canvas", HTMLCanvasElement), study);
}

/** @param {State} state */
async function show({ study, progress }) {
  stage ??= prepare(study);
  stage.show(null);
  trial = null;
  part("leave").hidden = !progress;
  const bar = { hidden: !progress, max: study.trials, value: progress?.answered ?? 0 };
  Object.assign(element("progress", HTMLProgressElement), bar);
  if (!progress) return showScreen("welcome");
  if (progress.label !== label) setLabel(progress.label);
  if (!progress.ticket) {
    part("code").textContent = progress.code;
    return showScreen("done");
  }
  stage.show(readDrawing(await call(own(`stimulus/${progress.ticket}`), null, notify)));
  trial = { ticket: progress.ticket, shown: performance.now() };
  form.reset();
  setPaused(false);
  part("position").textContent = `Motion ${progress.answered + 1} of ${study.trials}`;
  showScreen("trial");
}

/**
 * Takes one step at a time, so that a double click is one click.
 * @param {() => Promise<State>} next
 * @returns {Promise<void>}
 */
async function step(next) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  const failure = await next().then(show).catch((/** @type {unknown} */ error) => error);
  document.body.ariaBusy = "false";
  if (failure instanceof OutOfStep) return step(() => ask("state", null));
  if (failure) notify(failure instanceof Error ? failure.message : String(failure));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!trial) return;
  const fields = new FormData(form);
  const reply = {
    ticket: trial.ticket,
    child: fields.get("age") === "child",
    action: fields.get("action"),
    confidence: Number(fields.get("confidence")),
    seconds: Math.round(performance.now() - trial.shown) / 1000,
  };
  step(() => ask("answer", reply));
});
part("start").addEventListener("click", () => step(() => ask("join", { label })));
part("pause").addEventListener("click", () => setPaused(!stage?.paused));
part("leave").addEventListener("click", () => {
  const fate = label ? "and can be continued from their own link" : "but cannot be continued";
  if (!confirm(`Start as another participant? The answers so far are kept, ${fate}.`)) return;
  step(() => {
    setLabel("");
    return ask("leave", {});
  });
});
step(() => ask("state", null));
