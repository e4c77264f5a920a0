/** The Shot tab's groups of controls. They do from the keyboard all that a drag does. */

import { ArrowDown, ArrowUp, Plus, X } from "lucide";
import type { StepOf } from "../api";
import { same } from "../state/edits";
import type { Studio } from "../state/studio";
import {
  adder,
  button,
  corner,
  hint,
  iconButton,
  itemList,
  listItem,
  row,
  secondsField,
  section,
  select,
  slider,
  toggle,
  type Section,
} from "../ui/controls";
import { h, refill } from "../ui/dom";
import { jointLabel, percent, seconds } from "../ui/words";
import type { ShotLanes } from "./lanes";
import type { PathTool } from "./path";
import type { Sequence } from "./sequence";

const LAYERED = ["UpperBody", "RightArm", "LeftArm", "LeftArm,RightArm", "Head", "RightLeg", "LeftLeg"];

export function clipsSection(studio: Studio, shot: Sequence, lanes: ShotLanes): Section {
  const list = itemList("Clips of the shot");
  const add = adder("Add a clip", (clip) => shot.add(clip));
  const place = () => shot.chosen?.place ?? 0;
  const whole = () => lanes.blocks[place()]?.seconds ?? 0;
  const start = secondsField("Start", (time) => shot.trim(place(), "start", time, whole()));
  const end = secondsField("End", (time) => shot.trim(place(), "end", time, whole()));
  const leave = secondsField("Leave", (time) => shot.setJoin(place(), { leave: time }));
  const enter = secondsField("Enter", (time) => shot.setJoin(place(), { enter: time }));
  const fade = secondsField("Lasts", (time) => shot.setJoin(place(), { fade: time }));
  const found = button("Find the best", () => shot.remove({ kind: "join", place: place() }));
  const trim = row(start.element, end.element);
  const join = h(
    "div",
    "group",
    hint("The join before it:"),
    row(leave.element, enter.element),
    row(fade.element, found),
  );

  const item = (clip: string, at: number, { length }: string[]) => {
    const name = studio.nameOf(clip);
    const move = (label: string, by: number) =>
      iconButton(by < 0 ? ArrowUp : ArrowDown, `Move ${name} ${label}`, () => shot.move(at, at + by), {
        key: `${label} ${clip}`,
      });
    const remove = iconButton(X, `Take out ${name}`, () => shot.remove({ kind: "clip", place: at }));
    const chosen = shot.chosen?.kind !== "layer" && shot.chosen?.place === at;
    const ends =
      chosen && length > 1 ? [at > 0 && move("earlier", -1), at < length - 1 && move("later", 1), remove] : [];
    return listItem(
      `clip ${at}`,
      chosen,
      () => shot.choose({ kind: "clip", place: at }),
      [h("small", {}, String(at + 1)), h("b", {}, name)],
      ...ends,
    );
  };
  const show = () => {
    const clips = shot.parts.map(({ clip }) => clip);
    const part = shot.chosen?.kind === "layer" ? undefined : shot.parts[shot.chosen?.place ?? -1];
    const times = part && studio.result?.joins[place() - 1];
    refill(list, [clips, shot.chosen], () => clips.map(item));
    const own: [string, string][] =
      studio.document && !studio.edits?.sequence ? [[studio.document.clip, studio.document.name]] : [];
    add.offer([...own, ...studio.usable]);
    [trim.hidden, join.hidden] = [!part, !times];
    start.set(part?.start ?? 0);
    end.set(part?.end ?? whole());
    leave.set(times?.leave ?? 0);
    enter.set(times?.enter ?? 0);
    fade.set(times?.fade ?? 0);
  };
  return { element: section("Clips", list, trim, join, add.element), show };
}

export function layersSection(studio: Studio, shot: Sequence, playhead: () => number): Section {
  const list = itemList("Layers");
  const add = adder("Lay a clip over it", (over) => {
    studio.edit(({ layers }) => layers.push({ do: "layer", over, joints: ["UpperBody"], at: playhead() }));
    shot.choose({ kind: "layer", place: (studio.edits?.layers.length ?? 0) - 1 });
  });
  const set = (options: Partial<StepOf<"layer">>, gesture: string | null = null) =>
    studio.edit(({ layers }) => Object.assign(layers[shot.chosen?.place ?? -1] ?? {}, options), gesture);
  const choice = (names: string) => [names, names.split(",").map(jointLabel).join(", ")] as const;
  const joints = select("Joints", [], (names) => set({ joints: names.split(",") }));
  const [at, fade] = [secondsField("At", (at) => set({ at })), secondsField("Fade", (fade) => set({ fade }))];
  const weight = slider("Weight", { min: 0, max: 1, step: 0.05, value: 1, format: percent }, (weight) =>
    set({ weight }, "weight"),
  );
  const additive = toggle("Add to the motion below", false, (additive) => set({ additive }));
  const options = h("div", "group", joints.element, row(at.element, fade.element), weight.element, additive.element);
  const show = () => {
    const layers = studio.edits?.layers ?? [];
    const layer = shot.chosen?.kind === "layer" ? layers[shot.chosen.place] : undefined;
    refill(list, [layers.map(({ over }) => over), shot.chosen], () =>
      layers.map(({ over = "" }, place) => {
        const [own, name] = [{ kind: "layer", place } as const, studio.nameOf(over)];
        const remove = iconButton(X, `Remove the layer: ${name}`, () => shot.remove(own));
        return listItem(`layer ${place}`, same(own, shot.chosen), () => shot.choose(own), [h("b", {}, name)], remove);
      }),
    );
    add.offer(studio.usable);
    options.hidden = !layer;
    joints.offer([...new Set([...LAYERED, layer?.joints?.join() ?? "UpperBody"])].map(choice));
    joints.set(layer?.joints?.join() ?? "");
    at.set(layer?.at ?? 0);
    fade.set(layer?.fade ?? 0.3);
    weight.set(layer?.weight ?? 1);
    additive.set(layer?.additive ?? false);
  };
  return { element: section("Layers", list, options, add.element), show };
}

export function pathSection(studio: Studio, path: PathTool): Section {
  const set = (options: Partial<StepOf<"steer">>, gesture: string) =>
    studio.edit((edits) => (edits.steer = { ...edits.steer, do: "steer", ...options }), gesture);
  const bend = (degrees: number) =>
    degrees === 0 ? "None" : `${Math.abs(degrees)}° ${degrees < 0 ? "left" : "right"}`;
  const turn = slider("Turn", { min: -180, max: 180, step: 5, value: 0, format: bend }, (right) =>
    set({ turn: -right || null, through: [] }, "turn"),
  );
  const pace = (speed: number) => (speed === 0 ? "As performed" : `${speed.toFixed(1)} m/s`);
  const speed = slider("Speed", { min: 0, max: 6, step: 0.1, value: 0, format: pace }, (speed) =>
    set({ speed: speed || null }, "speed"),
  );
  const draw = toggle("Draw a path on the floor", false, (on) => path.draw(on));
  const help = h(
    "div",
    "group",
    hint("Click where the body should go, and drag a point to move it."),
    button("Add a point", () => path.add(), { icon: Plus }),
  );
  const clear = corner("Clear", () => studio.edit((edits) => (edits.steer = null)));
  const show = () => {
    const steer = studio.edits?.steer;
    turn.set(-(steer?.turn ?? 0));
    speed.set(steer?.speed ?? 0);
    draw.set(path.drawing);
    [help.hidden, clear.hidden] = [!path.drawing, !steer];
  };
  return { element: section("Path", clear, draw.element, help, turn.element, speed.element), show };
}

export function loopSection(studio: Studio, play: () => void): Section {
  const set = (options: Partial<StepOf<"loop">>) => studio.edit(({ loop }) => Object.assign(loop ?? {}, options));
  const on = toggle("Cut a loop", false, (checked) => {
    studio.edit((edits) => (edits.loop = checked ? { do: "loop" } : null));
    if (checked) play();
  });
  const length = select("Length", [], (value) => set({ length: Number(value) || null }));
  const straight = toggle("Go straight on", false, (straight) => set({ straight }));
  const still = toggle("In place", false, (in_place) => set({ in_place }));
  const options = h("div", "group", length.element, straight.element, still.element);
  const show = () => {
    const loop = studio.edits?.loop;
    const lengths = new Map(
      studio.result?.cycle?.candidates.map(([asked, lasts]) => [String(Number(asked.toFixed(3))), seconds(lasts)]),
    );
    if (loop?.length && !lengths.has(String(loop.length)))
      lengths.set(String(loop.length), `About ${seconds(loop.length)}`);
    on.set(!!loop);
    options.hidden = !loop;
    length.offer([["", "As much as loops well"], ...lengths]);
    length.set(String(loop?.length ?? ""));
    straight.set(loop?.straight ?? false);
    still.set(loop?.in_place ?? false);
  };
  return { element: section("Loop", on.element, options), show };
}
