import type { Player } from "../state/player";
import { lane, type Timeline } from "../timeline/timeline";
import { ARROWS, bareButton, h, refill } from "../ui/dom";
import { jointLabel, seconds } from "../ui/words";
import { keyLabel, sameKey, type Keys, type PlacedKey } from "./keys";

/** A lane for timing, and one for each joint that has keys. Dragging a key changes when its moment happens. */
export class KeyLanes {
  private readonly element = h("div", "key-lanes");

  constructor(
    private readonly player: Player,
    private readonly keys: Keys,
    private readonly timeline: Timeline,
  ) {
    timeline.add(this.element);
    timeline.rescaled.listen(() => this.show());
  }

  show(): void {
    const { timeline } = this;
    const { placed, selected } = this.keys;
    const names = this.player.result?.handles.map(({ name }) => name) ?? [];
    const keyed = names.filter((name) => placed.some(({ joint }) => joint === name));
    refill(this.element, [placed, selected, keyed, timeline.start, timeline.end], () => {
      const makeLane = (label: string, keys: PlacedKey[], empty: string) => {
        const markers = keys.flatMap((key) => this.marker(key));
        const track = h("div", { class: "track", "data-empty": empty }, ...markers);
        timeline.scrubOn(track);
        return lane(h("span", { title: label }, label), track);
      };
      const of = (name: string | null) => placed.filter(({ joint }) => joint === name);
      return [
        makeLane("Timing", of(null), "Press T to pin this moment, then drag it earlier or later"),
        ...keyed.map((name) => makeLane(jointLabel(name), of(name), "")),
        keyed.length === 0 && makeLane("Pose", [], "Drag a hand or a foot in the view to set a key"),
      ];
    });
  }

  private marker(key: PlacedKey): HTMLElement[] {
    const { timeline } = this;
    const { time, until, joint, moment } = key;
    if (time === null) return [];
    const label = `${keyLabel(key)} key at ${seconds(time)}`;
    const attributes = {
      class: `key ${joint === null ? "timing" : ""} ${key.miss === null ? "" : "missed"}`,
      title: label,
      "aria-label": label,
      "aria-pressed": String(sameKey(key, this.keys.selected)),
      "data-key": `${joint ?? ""} ${moment}`,
    };
    const element = bareButton(attributes, () => this.keys.select(key));
    const moveTo = (to: number) => {
      const { result } = this.player;
      if (result)
        this.keys.retime(result, moment, Math.round(to / result.frameTime) * result.frameTime, `retime ${moment}`);
    };
    element.onpointerdown = (start) => {
      if (start.button !== 0) return;
      timeline.dragBy(this.element, start, (by, isDone) => {
        if (!isDone) moveTo(time + by);
      });
      this.keys.select(key);
    };
    element.onkeydown = (event) => {
      const direction = ARROWS[event.key]?.[0];
      if (!direction) return;
      event.preventDefault();
      this.keys.select(key);
      moveTo(time + direction * (event.shiftKey ? 10 : 1) * (this.player.result?.frameTime ?? 0));
    };
    const hold = until === null ? [] : [timeline.place(h("div", "hold"), time, until)];
    return [...hold, timeline.place(element, time)];
  }
}
