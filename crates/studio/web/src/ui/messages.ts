/** Messages over the stage, and dialogs. */

import { CircleAlert, CircleCheck, TriangleAlert, X } from "lucide";
import { bareButton, h, icon, type Child } from "./dom";

const ICONS = { done: CircleCheck, warning: TriangleAlert, error: CircleAlert };
const MOST_MESSAGES = 3;
const DONE_MILLISECONDS = 4000;

export const messageArea = h("div", { class: "messages", "aria-live": "polite" });

function closer(label: string, close: () => void): HTMLElement {
  return bareButton({ class: "button icon", "aria-label": label }, close, icon(X));
}

/** A warning or an error stays until it is dismissed. Returns what dismisses it. */
export function showMessage(text: string, kind: keyof typeof ICONS = "done"): () => void {
  const dismiss = () => message.remove();
  const attributes = { class: `message ${kind}`, role: kind === "error" ? "alert" : "status" };
  const message = h("div", attributes, icon(ICONS[kind]), h("p", {}, text), closer("Dismiss", dismiss));
  for (const old of [...messageArea.children]) if (old.textContent === text) old.remove();
  if (messageArea.childElementCount >= MOST_MESSAGES) messageArea.firstElementChild?.remove();
  messageArea.append(message);
  if (kind === "done") setTimeout(dismiss, DONE_MILLISECONDS);
  return dismiss;
}

export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  // A sentence that starts with a file's name must keep its case.
  return /^[a-z]+ /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

export function showError(error: unknown): void {
  showMessage(messageOf(error), "error");
}

/** A modal dialog, which is removed when it closes. */
export function showDialog(title: string, ...children: Child[]): HTMLDialogElement {
  const close = () => dialog.close();
  const header = h("header", {}, h("h2", {}, title), closer("Close", close));
  const dialog = h("dialog", { "aria-label": title }, h("div", "sheet", header, ...children));
  dialog.onclose = () => dialog.remove();
  dialog.onclick = (event) => {
    if (event.target === dialog) close();
  };
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
