import { Bone } from "lucide";
import { Vector3 } from "three";
import { REPLACED, TRUSTED, UNDETECTED, type Inspection } from "../api";
import type { App, Panel } from "../panel";
import { Timeline } from "../timeline/timeline";
import { addTrimHandles, trimSection } from "../timeline/trim";
import { emptyState, legend, section, segmented, slider, toggle } from "../ui/controls";
import { fill, h } from "../ui/dom";
import { percent } from "../ui/words";
import { Bones } from "../view/bones";
import { playerPanel } from "../view/stage";
import { ConfidenceMap } from "./map";
import { markSelection, marksSection } from "./marks";
import { Selection } from "./selection";
import { sourceSection } from "./source";
import { viewsSection } from "./views";

const LOOKS = [
  ["character", "Character"],
  ["skeleton", "Skeleton"],
] as const;

/** Each state's share of all joints in all frames. */
function tally({ states }: Inspection): HTMLElement[] {
  return Object.entries({ trusted: TRUSTED, replaced: REPLACED, undetected: UNDETECTED }).map(([name, state]) => {
    const share = states.reduce((sum, each) => sum + Number(each === state), 0) / states.length;
    return h("div", {}, h("b", {}, `${(100 * share).toFixed(1)}%`), h("small", {}, h("i", `dot ${name}`), name));
  });
}

/** A person's height over the length from hip to ankle. */
const HEIGHT_PER_LEG = 2.05;

/** In metres, judged by a leg. */
function heightOf({ joints, after }: Inspection): number {
  const point = (wanted: string) => new Vector3().fromArray(after, 3 * joints.findIndex(({ name }) => name === wanted));
  const knee = point("LeftLowerLeg");
  return HEIGHT_PER_LEG * (knee.distanceTo(point("LeftUpperLeg")) + knee.distanceTo(point("LeftFoot"))) || 1.75;
}

/** Before and after, side by side, over the confidence map. */
export function repairPanel(app: App): Panel {
  const { studio, player, viewport, files } = app;
  const [before, after] = [viewport.view("Before", player.orbit), viewport.view("After", player.orbit)];
  const [raw, mended] = [new Bones(), new Bones()];
  before.scene.add(raw);
  after.scene.add(mended);
  const unfit = emptyState(
    Bone,
    "Not a humanoid",
    "Repair knows human bodies only. You can still trim, edit and export this clip.",
  );
  before.element.append(unfit);

  let asSkeleton = false;
  let performerHeight = 1;
  const look = segmented("Show the result as", LOOKS, (value) => {
    asSkeleton = value === "skeleton";
    player.changed.emit();
    pose();
  });
  look.element.classList.add("overlay", "look");
  after.element.append(look.element);

  const pose = () => {
    const { inspection } = studio;
    if (!before.element.isConnected) return;
    raw.visible = inspection !== null;
    mended.visible = raw.visible && asSkeleton;
    player.avatar.visible = !mended.visible && player.result !== null;
    viewport.invalidate();
    if (!inspection) return;
    const { joints, frames, frameTime } = inspection;
    const frame = Math.min(Math.round(player.time / frameTime), frames - 1);
    const at = (list: Float32Array | Uint8Array, size: number) =>
      list.subarray(frame * joints.length * size, (frame + 1) * joints.length * size);
    const parents = joints.map(({ parent }) => parent);
    // Beside another character the skeleton takes its height and its place, since one camera sees both.
    const scale = player.outcome?.edits.character ? player.avatar.height / performerHeight : 1;
    const [x = 0, , z = 0] = at(inspection.after, 3).subarray(3 * parents.indexOf(null));
    const travel = (player.result?.clock.size ?? 1) - scale;
    for (const bones of [raw, mended]) {
      bones.scale.setScalar(scale);
      bones.position.set(x * travel, 0, z * travel);
    }
    raw.show(parents, at(inspection.before, 3), at(inspection.states, 1), at(inspection.after, 3));
    if (mended.visible) mended.show(parents, at(inspection.after, 3), at(inspection.states, 1));
  };
  player.moved.listen(pose);

  const selection = new Selection();
  const colours = legend();
  const timeline = new Timeline(player, colours);
  const map = new ConfidenceMap(studio, player, selection, timeline);
  addTrimHandles(studio, player, timeline);

  const on = toggle("Repair this take", true, (checked) => studio.edit(({ repair }) => (repair.on = checked)));
  const strength = slider("Strength", { min: 0, max: 2, step: 0.05, value: 1, format: percent }, (value) =>
    studio.edit(({ repair }) => (repair.strength = value), "strength"),
  );
  const figures = h("div", { class: "figures", role: "group", "aria-label": "Shares of all joints and frames" });
  const marks = marksSection(studio, player, selection);
  const source = sourceSection(studio, files);
  const views = viewsSection(studio);
  let inspected: Inspection | null = null;

  return playerPanel(app, {
    views: [before, after],
    scope: "plain",
    sections: [
      section("Repair", on.element, strength.element, figures),
      views.element,
      marks.element,
      trimSection(studio),
      source.element,
    ],
    footer: timeline.element,
    shortcuts: [
      ["G B", "Mark the selection good or bad"],
      ["Esc", "Clear the selection"],
    ],
    show() {
      const { edits, document, inspection } = studio;
      const humanoid = document?.humanoid ?? true;
      const repairing = edits?.repair.on ?? false;
      on.set(repairing);
      on.disable(!humanoid);
      strength.set(edits?.repair.strength ?? 1);
      strength.disable(!repairing);
      unfit.hidden = humanoid;
      look.element.hidden = marks.element.hidden = map.element.hidden = colours.hidden = !humanoid;
      const whenOff = asSkeleton ? "What repair would do" : "Repair is off";
      after.caption.textContent = repairing ? "After" : whenOff;
      marks.show();
      source.show();
      views.show();
      if (inspection === inspected) return;
      inspected = inspection;
      fill(figures, ...(inspection ? tally(inspection) : []));
      if (inspection) performerHeight = heightOf(inspection);
      else selection.set(null);
      pose();
    },
    enter: pose,
    leave: () => (player.avatar.visible = player.result !== null),
    onKey({ key }) {
      if (key === "Escape") selection.set(null);
      else if (/^[gb]$/i.test(key)) markSelection(studio, selection, key.toLowerCase() === "g");
      else return false;
      return true;
    },
  });
}
