import type { App, Panel } from "../panel";
import { acceptDrop } from "../shell/dragging";
import { Timeline } from "../timeline/timeline";
import { playerPanel } from "../view/stage";
import { ShotLanes } from "./lanes";
import { PathTool } from "./path";
import { Row } from "./row";
import { clipsSection, layersSection, loopSection, pathSection } from "./sections";

/** Joining takes, laying one over another, steering and looping. */
export function shotPanel(app: App): Panel {
  const { studio, player } = app;
  const view = app.viewport.view("The shot", player.orbit);
  const [row, path] = [new Row(studio), new PathTool(view, studio, player)];
  const lanes = new ShotLanes(studio, player, row);
  const timeline = new Timeline(player, [lanes.element]);
  lanes.attach(timeline);
  acceptDrop(view.element, (clip) => row.add(clip));
  const cycle = () => {
    path.draw(false);
    player.looping = true;
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
  };
  const sections = [
    clipsSection(studio, row, lanes),
    layersSection(studio, row, () => player.time),
    pathSection(studio, path),
    loopSection(studio, cycle),
  ];
  const show = () => {
    view.caption.textContent = studio.document?.name ?? "";
    for (const part of [lanes, path, ...sections]) part.show();
  };
  row.changed.listen(show);

  return playerPanel(app, {
    views: [view],
    sections: sections.map(({ element }) => element),
    footer: timeline.element,
    show,
    shortcuts: [
      ["Tab Arrows", "Move a clip, a join, a layer or a point"],
      ["Delete", "Remove what is selected"],
      ["P", "Draw a path"],
    ],
    leave: () => path.draw(false),
    onKey({ key }) {
      if ((key === "Delete" || key === "Backspace") && row.chosen) row.remove(row.chosen);
      else if (key.toLowerCase() === "p" || key === "Escape") path.draw(key !== "Escape" && !path.drawing);
      else return false;
      return true;
    },
  });
}
