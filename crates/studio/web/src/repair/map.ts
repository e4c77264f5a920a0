import { REPLACED, TRUSTED, UNDETECTED, type Inspection } from "../api";
import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import { lane, type Timeline } from "../timeline/timeline";
import { clamp, drag, fill, h, refill } from "../ui/dom";
import { jointLabel, percent, seconds } from "../ui/words";
import { STATE_COLOURS } from "../view/bones";
import { limbsOf } from "./limbs";
import type { Range, Selection } from "./selection";

/** Pixels. */
const LIMB_HEIGHT = 28;
const LIMB_GAP = 4;
const CLICK_PIXELS = 4;
/** Trusted frames are shaded in this many steps of confidence. */
const SHADES = 6;

interface Row {
  joint: number;
  name: string;
  top: number;
  height: number;
}

/** Each joint's state over time. A drag selects a range, and a click the faulty stretch under it. */
export class ConfidenceMap {
  private readonly canvas = h("canvas", { role: "img", "aria-label": "Confidence of each joint over time" });
  private readonly boxes = h("div", "boxes");
  private readonly tip = h("div", { class: "tip", hidden: true });
  private readonly labels = h("div", "limbs");
  private readonly track = h("div", "map", this.canvas, this.boxes);
  readonly element = lane(this.labels, this.track);
  private rows: Row[] = [];
  private drawn: Inspection | null = null;

  constructor(
    private readonly studio: Studio,
    private readonly player: Player,
    private readonly selection: Selection,
    private readonly timeline: Timeline,
  ) {
    timeline.add(this.element);
    timeline.overlay.append(this.tip);
    timeline.rescaled.listen(() => this.draw());
    this.studio.changed.listen(() => {
      if (this.studio.inspection === this.drawn) this.drawBoxes();
      else this.draw();
    });
    this.selection.changed.listen(() => this.drawBoxes());
    this.track.onpointermove = (event) => this.explain(event);
    this.track.onpointerleave = () => (this.tip.hidden = true);
    this.track.onpointerdown = (start) => {
      if (start.button !== 0) return;
      const [row, time] = [this.rowAt(start), clamp(timeline.timeAt(start), 0, this.player.duration)];
      this.player.seek(time);
      const from = this.player.time;
      this.selection.set(this.faultAt(row, time));
      drag(this.track, start, (event) => {
        if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < CLICK_PIXELS) return;
        this.player.seek(timeline.timeAt(event));
        const rows = this.rows.slice(Math.min(row, this.rowAt(event)), Math.max(row, this.rowAt(event)) + 1);
        const joints = rows.length === this.rows.length ? [] : rows.map(({ name }) => name);
        this.selection.set({ joints, start: from, end: this.player.time });
      });
    };
  }

  private rowAt(event: PointerEvent): number {
    const y = event.clientY - this.track.getBoundingClientRect().top;
    const row = this.rows.findLastIndex(({ top }) => top <= y);
    return Math.max(row, 0);
  }

  private faultAt(index: number, time: number): Range | null {
    const row = this.rows[index];
    if (!this.drawn || !row) return null;
    const { states, joints, frameTime } = this.drawn;
    const faulty = (frame: number) => (states[frame * joints.length + row.joint] ?? TRUSTED) !== TRUSTED;
    let first = Math.round(time / frameTime);
    let last = first;
    if (!faulty(first)) return null;
    while (faulty(first - 1)) first--;
    while (faulty(last + 1)) last++;
    return { joints: [row.name], start: first * frameTime, end: last * frameTime };
  }

  private explain(event: PointerEvent): void {
    const { timeline } = this;
    const row = this.rows[this.rowAt(event)];
    if (!this.drawn || !row) return;
    const { frames, frameTime, joints, states, confidence, cues, reasons } = this.drawn;
    const frame = clamp(Math.round(timeline.timeAt(event) / frameTime), 0, frames - 1);
    const at = frame * joints.length + row.joint;
    const reason = reasons[cues[at] ?? -1];
    let verdict = `Trusted, ${percent(confidence[at] ?? 0)} sure`;
    if (states[at] === REPLACED) verdict = reason ? `Replaced: ${reason}` : "Replaced";
    if (states[at] === UNDETECTED) verdict = "Undetected, and filled in";
    fill(this.tip, h("b", {}, jointLabel(row.name)), ` at ${seconds(frame * frameTime)}`, h("br"), verdict);
    timeline.place(this.tip, frame * frameTime).hidden = false;
    this.tip.style.top = `${row.top}px`;
    this.tip.classList.toggle("leftward", timeline.share(frame * frameTime) > 0.6);
  }

  private draw(): void {
    const { inspection } = this.studio;
    const { timeline } = this;
    this.drawn = inspection;
    const limbs = inspection ? limbsOf(inspection) : [];
    this.rows = limbs.flatMap(({ joints }, limb) =>
      joints.map((joint, index) => {
        const height = LIMB_HEIGHT / joints.length;
        return {
          joint,
          name: inspection?.joints[joint]?.name ?? "",
          top: limb * (LIMB_HEIGHT + LIMB_GAP) + index * height,
          height,
        };
      }),
    );
    fill(this.labels, ...limbs.map(({ name }) => h("span", {}, name)));
    this.canvas.width = Math.round(timeline.width * devicePixelRatio);
    this.canvas.height = Math.round(this.track.clientHeight * devicePixelRatio);
    const context = this.canvas.getContext("2d");
    if (context && inspection) for (const row of this.rows) paintRow(context, inspection, row, timeline);
    this.drawBoxes();
  }

  private drawBoxes(): void {
    const { timeline } = this;
    const marks = this.studio.edits?.repair.marks ?? [];
    const { range } = this.selection;
    const half = (this.drawn?.frameTime ?? 0) / 2;
    const boxesOf = ({ joints, start, end }: Range, kind: string) => {
      const covered = this.rows.map(({ name }) => joints.length === 0 || joints.includes(name));
      return this.rows.flatMap(({ top }, index) => {
        if (!covered[index] || covered[index - 1]) return [];
        const after = covered.indexOf(false, index);
        const last = this.rows.at(after < 0 ? -1 : after - 1);
        const box = timeline.place(h("div", `box ${kind}`), start - half, end + half);
        Object.assign(box.style, { top: `${top}px`, height: `${last ? last.top + last.height - top : 0}px` });
        return [box];
      });
    };
    refill(this.boxes, [marks, range, timeline.start, timeline.end, this.rows], () => [
      ...marks.flatMap((mark) => boxesOf(mark, mark.good ? "good" : "bad")),
      ...(range ? boxesOf(range, "selected") : []),
    ]);
  }
}

/** A pixel that holds several frames shows the worst, so that a fault of one frame is seen in a long take. */
function paintRow(context: CanvasRenderingContext2D, inspection: Inspection, row: Row, timeline: Timeline): void {
  const { frames, frameTime, joints, states, confidence } = inspection;
  const { width } = context.canvas;
  const frameAt = (x: number) =>
    clamp(Math.round((timeline.start + (x / width) * (timeline.end - timeline.start)) / frameTime), 0, frames - 1);
  /** A fault's state, or else minus the shade. */
  const lookAt = (x: number) => {
    let worst = -SHADES;
    for (let frame = frameAt(x); frame < Math.max(frameAt(x + 1), frameAt(x) + 1); frame++) {
      const at = frame * joints.length + row.joint;
      const state = states[at] ?? TRUSTED;
      worst = Math.max(worst, state === TRUSTED ? -Math.round((confidence[at] ?? 0) * SHADES) : state);
    }
    return worst;
  };
  const top = Math.round(row.top * devicePixelRatio);
  const height = Math.round((row.top + row.height) * devicePixelRatio) - top - (row.height >= 3.5 ? 1 : 0);
  for (let left = 0, right = 1; left < width; left = right++) {
    const look = lookAt(left);
    while (right < width && lookAt(right) === look) right++;
    context.fillStyle = STATE_COLOURS[Math.max(look, 0)] ?? "";
    context.globalAlpha = look > 0 ? 1 : 0.1 - (0.34 * look) / SHADES;
    context.fillRect(left, top, right - left, height);
  }
}
