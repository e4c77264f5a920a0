import type { Panel } from "../panel";
import { h } from "../ui/dom";
import { showDialog } from "../ui/messages";

const EVERYWHERE: [string, string][] = [
  ["1 … 7", "Go to a tab"],
  ["Ctrl O", "Open files"],
  ["Ctrl Z", "Undo"],
  ["Ctrl Shift Z", "Redo"],
  ["Drag", "Turn the camera"],
  ["Shift Drag", "Pan the camera"],
  ["Wheel + -", "Zoom"],
  ["F", "Reset the camera"],
  ["?", "Show this list"],
];

function group(title: string, shortcuts: [string, string][]): HTMLElement {
  const entries = shortcuts.flatMap(([keys, action]) => [
    h("dt", {}, action),
    h("dd", {}, ...keys.split(" ").map((key) => (key === "…" ? key : h("kbd", {}, key)))),
  ]);
  return h("section", {}, h("h3", {}, title), h("dl", {}, ...entries));
}

export function showHelp(panel: Panel | null): void {
  const here = panel?.shortcuts && group("In this tab", panel.shortcuts);
  showDialog("Shortcuts", h("div", "shortcuts", here, group("Everywhere", EVERYWHERE)));
}
