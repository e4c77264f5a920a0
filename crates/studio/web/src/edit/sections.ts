/** The Edit tab's groups of controls, but for the bands. */

import { Pin, X } from "lucide";
import type { Step } from "../api";
import { otherSteps } from "../state/edits";
import type { Studio } from "../state/studio";
import {
  corner,
  hint,
  iconButton,
  itemList,
  listItem,
  section,
  select,
  slider,
  toggle,
  type Section,
} from "../ui/controls";
import { h, refill } from "../ui/dom";
import { percent, seconds, stepLabel } from "../ui/words";
import { keyLabel, sameKey, type Keys, type PlacedKey } from "./keys";

/** The slider's last stop, past the oldest age, leaves the body as it is. */
const AS_PERFORMED = 21;

export function keysSection(studio: Studio, keys: Keys): Section {
  const list = itemList("Keys");
  const help = hint("Drag a ring on the body to move or turn it at this frame. The motion around it bends to follow.");
  const hold = slider("Hold in place", { min: 0, max: 5, step: 0.05, value: 0, format: seconds }, (value) =>
    keys.setHold(value),
  );
  const falloff = slider("Ease in and out", { min: 0.1, max: 3, step: 0.05, value: 1, format: seconds }, (value) =>
    studio.edit(({ warp }) => (warp.falloff = value), "falloff"),
  );
  const plant = toggle("Keep feet planted", true, (checked) => studio.edit(({ warp }) => (warp.plantFeet = checked)));
  const pin = corner("Pin timing", () => keys.pin(), { icon: Pin, shortcut: "T" });

  const item = (key: PlacedKey, index: number) => {
    const when = key.time === null ? "trimmed away" : seconds(key.time);
    const miss = key.miss !== null && h("small", "miss", `${(100 * key.miss).toFixed(0)} cm short`);
    const content = [
      h("i", key.joint === null ? "mark timing" : "mark"),
      h("b", {}, keyLabel(key)),
      miss,
      h("small", {}, when),
    ];
    const label = `Remove the key: ${keyLabel(key)}, ${when}`;
    const remove = iconButton(X, label, () => keys.remove(key), { key: `remove-${index}` });
    return listItem(`key-${index}`, sameKey(key, keys.selected), () => keys.select(key), content, remove);
  };
  const show = () => {
    const { placed, selected } = keys;
    refill(list, [placed, selected], () => placed.map(item));
    help.hidden = placed.length > 0;
    hold.element.hidden = keys.hold === null;
    hold.set(keys.hold ?? 0);
    falloff.set(studio.edits?.warp.falloff ?? 1);
    plant.set(studio.edits?.warp.plantFeet ?? true);
    plant.disable(!studio.document?.humanoid);
  };
  return { element: section("Keys", pin, help, list, hold.element, falloff.element, plant.element), show };
}

export function blendSection(studio: Studio): Section {
  const other = select("Blend with", [], (clip) =>
    studio.edit((edits) => (edits.blend = clip ? { clip, weight: edits.blend?.weight ?? 0.5 } : null)),
  );
  const weight = slider("Its weight", { min: 0, max: 1, step: 0.01, value: 0.5, format: percent }, (value) =>
    studio.edit(({ blend }) => blend && (blend.weight = value), "weight"),
  );
  const help = hint("Open a second take to blend with this one.");
  const show = () => {
    const blend = studio.edits?.blend;
    const others = new Map(studio.usable);
    if (blend && !others.has(blend.clip)) others.set(blend.clip, blend.clip);
    other.offer([["", "Nothing"], ...others]);
    other.set(blend?.clip ?? "");
    other.element.hidden = others.size === 0;
    help.hidden = !other.element.hidden;
    weight.element.hidden = !blend;
    weight.set(blend?.weight ?? 0.5);
  };
  return { element: section("Blend", help, other.element, weight.element), show };
}

export function bodySection(studio: Studio): Section {
  const format = (years: number) => (years === AS_PERFORMED ? "As performed" : `${years} years`);
  const age = slider("Age", { min: 2, max: AS_PERFORMED, step: 1, value: AS_PERFORMED, format }, (years) =>
    studio.edit((edits) => (edits.age = years === AS_PERFORMED ? null : years), "age"),
  );
  const childlike = slider("Childlike manner", { min: 0, max: 1, step: 0.05, value: 0, format: percent }, (value) =>
    studio.edit((edits) => (edits.childlike = value), "childlike"),
  );
  const show = () => {
    age.set(studio.edits?.age ?? AS_PERFORMED);
    childlike.set(studio.edits?.childlike ?? 0);
    for (const control of [age, childlike]) control.disable(!studio.document?.humanoid);
  };
  return { element: section("Body", age.element, childlike.element), show };
}

export function otherStepsSection(studio: Studio): Section {
  const list = itemList("Other steps");
  const element = section("Other steps", hint("These are applied too. Change them in the project's file."), list);
  const show = () => {
    const steps = otherSteps(studio.steps);
    const remove = (step: Step) => iconButton(X, `Remove the step: ${stepLabel(step)}`, () => studio.removeStep(step));
    element.hidden = steps.length === 0;
    refill(list, steps, () =>
      steps.map((step) => h("li", {}, h("span", "item", h("b", {}, stepLabel(step))), remove(step))),
    );
  };
  return { element, show };
}
