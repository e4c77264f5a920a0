import type { App, Panel } from "../panel";
import { acceptDrop } from "../shell/dragging";
import { Timeline } from "../timeline/timeline";
import { playerPanel } from "../view/stage";
import { ShotLanes } from "./lanes";
import { PathTool } from "./path";
import { clipsSection, layersSection, loopSection, pathSection } from "./sections";
import { Sequence } from "./sequence";

/** Joining takes, laying one over another, steering and looping. */
export function shotPanel(app: App): Panel {
  const { studio, player } = app;
  const view = app.viewport.view("The shot", player.orbit);
  const [sequence, path] = [new Sequence(studio), new PathTool(view, studio, player)];
  const timeline = new Timeline(player);
  const lanes = new ShotLanes(studio, player, sequence, timeline);
  acceptDrop(view.element, (clip) => sequence.add(clip));
  const cycle = () => {
    path.draw(false);
    player.looping = true;
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
  };
  const sections = [
    clipsSection(studio, sequence, lanes),
    layersSection(studio, sequence, () => player.time),
    pathSection(studio, path),
    loopSection(studio, cycle),
  ];
  const show = () => {
    view.caption.textContent = studio.document?.name ?? "";
    for (const part of [lanes, path, ...sections]) part.show();
  };
  sequence.changed.listen(show);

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
      if ((key === "Delete" || key === "Backspace") && sequence.chosen) sequence.remove(sequence.chosen);
      else if (key.toLowerCase() === "p" || key === "Escape") path.draw(key !== "Escape" && !path.drawing);
      else return false;
      return true;
    },
  });
}
