import type { App, Panel } from "../panel";
import { Timeline } from "../timeline/timeline";
import { trimSection } from "../timeline/trim";
import { segmented } from "../ui/controls";
import { playerPanel } from "../view/stage";
import { bandsSection } from "./bands";
import { Handles } from "./handles";
import { Keys } from "./keys";
import { KeyLanes } from "./lanes";
import { blendSection, bodySection, keysSection, otherStepsSection } from "./sections";

const TOOLS = [
  ["move", "Move"],
  ["turn", "Turn"],
] as const;

/** Posing, timing, filtering, blending and ageing. */
export function editPanel(app: App): Panel {
  const { studio, player } = app;
  const view = app.viewport.view("Edited motion", player.orbit);
  const keys = new Keys(studio, player);
  const handles = new Handles(view, player, keys);
  const useTool = (name: string) => {
    handles.turning = name === "turn";
    tool.set(name);
    show();
  };
  const tool = segmented("What a drag does", TOOLS, useTool);
  tool.element.classList.add("overlay", "look");
  view.element.append(tool.element);
  const timeline = new Timeline(player);
  const lanes = new KeyLanes(player, keys, timeline);
  const sections = [otherStepsSection, keysSection, bandsSection, blendSection, bodySection].map((make) =>
    make(studio, keys),
  );
  const show = () => {
    view.caption.textContent = studio.document?.name ?? "";
    handles.show(!studio.busy && studio.outcome === player.outcome);
    // A new lane would resize the view under the pointer.
    if (!handles.dragging) lanes.show();
    for (const section of sections) section.show();
  };
  keys.changed.listen(show);

  return playerPanel(app, {
    views: [view],
    scope: "uncut",
    sections: [...sections.map(({ element }) => element), trimSection(studio)],
    footer: timeline.element,
    show,
    shortcuts: [
      ["R", "Turn joints, or move them"],
      ["T", "Pin this moment's timing"],
      ["[ ]", "Go to the previous or next key"],
      ["Delete", "Remove the selected key"],
      ["Tab Arrows", "Move a ring or a key"],
    ],
    onKey({ key }) {
      if (key.toLowerCase() === "t") keys.pin();
      else if (key.toLowerCase() === "r") useTool(handles.turning ? "move" : "turn");
      else if (key === "[" || key === "]") keys.step(key === "]");
      else if (key === "Delete" || key === "Backspace") keys.remove(keys.selected);
      else if (key === "Escape") keys.select(null);
      else return false;
      return true;
    },
  });
}
