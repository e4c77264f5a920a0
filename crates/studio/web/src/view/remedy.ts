/** What can be done about the fault that was clicked. */

import { X } from "lucide";
import type { Edits } from "../state/edits";
import { addMark } from "../state/marks";
import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import type { Fault } from "../types";
import { button, iconButton } from "../ui/controls";
import { h, refill } from "../ui/dom";
import { faultLabel } from "../ui/words";

/** Seconds that are replaced on either side of a fault, and within which one is at the end of a take. */
const MARGIN = 0.1;
const NEAR_END = 0.5;
/** What a join gains in length, and a sunken joint in height: a factor, and metres. */
const LONGER = 1.6;
const LIFT = 0.04;

type Offer = [label: string, act: () => unknown];

export class Remedy {
  readonly element = h("div", { class: "remedy overlay", role: "status", hidden: true });

  constructor(
    private readonly studio: Studio,
    private readonly player: Player,
  ) {}

  show(): void {
    const { fault } = this.player;
    this.element.hidden = fault === null;
    const close = iconButton(X, "Dismiss", () => this.player.pointAt(null));
    refill(this.element, fault, () =>
      fault ? [h("p", {}, faultLabel(fault)), ...this.offers(fault).map((offer) => button(...offer)), close] : [],
    );
  }

  private offers({ kind, joint, start, end }: Fault): Offer[] {
    const { studio } = this;
    const { result } = this.player;
    const { edits, document } = studio;
    if (!result || !edits || !document || edits.set) return [];
    const change = (label: string, edit: (edits: Edits) => unknown): Offer => [label, () => studio.edit(edit)];
    const [from = 0, to = 0] = [start, end].map(
      (time) => result.sourceTimes[Math.round(time / result.frameTime)] ?? result.sourceTimes.at(-1),
    );
    // Keys go by the source's seconds, and marks and trims by those of the repaired take.
    const [first = 0, last = 0] = [from, to].map((time) => (time - result.wholeClock.start) * result.wholeClock.rate);
    const place = result.blocks.findLastIndex((block) => block.start <= end);
    const join = start <= (result.blocks[place - 1]?.end ?? -1) ? result.joins[place - 1] : undefined;
    const part = studio.documents.find(({ clip }) => clip === edits.sequence?.[place]?.clip);

    const offers: Offer[] = [];
    if (join)
      offers.push(
        change(
          "Lengthen the join",
          ({ sequence }) => sequence?.[place] && (sequence[place].join.fade = LONGER * join.fade),
        ),
      );
    else if (part) offers.push([`Open ${part.name}`, () => studio.open(part)]);
    if (!document.humanoid) return offers;
    const foot = `${/^(Left|Right)(Foot|Toe|Heel)/.exec(joint)?.[1] ?? ""}Foot`;
    const hold = (label: string, joint: string, lift: number) =>
      change(label, ({ warp }) => warp.reach.push({ joint, time: from, until: to, offset: [0, lift, 0], turn: null }));
    if (kind === "slide") offers.push(hold("Hold the foot in place", foot, 0));
    else if (kind === "floor") offers.push(hold("Lift it", foot === "Foot" ? "Hips" : foot, LIFT));
    else {
      const joints =
        result.figure.joints.some(({ humanoid }) => humanoid === joint) && kind !== "unusable" ? [joint] : [];
      const range = { joints, start: Math.max(first - MARGIN, 0), end: Math.min(last + MARGIN, result.wholeSeconds) };
      const bones = result.figure.joints.flatMap(({ humanoid }) => humanoid ?? []);
      offers.push(change("Replace this stretch", (all) => addMark(all, { good: false, ...range }, bones)));
    }
    if (kind === "jitter") offers.push(change("Smooth the take", ({ gains }) => gains.fill(0, -1)));
    const kept = edits.trim ?? { start: 0, end: result.wholeSeconds };
    if (first < kept.start + NEAR_END && last < kept.end - NEAR_END)
      offers.push(change("Trim it off", (all) => (all.trim = { ...kept, start: last + MARGIN })));
    else if (last > kept.end - NEAR_END && first > kept.start + NEAR_END)
      offers.push(change("Trim it off", (all) => (all.trim = { ...kept, end: first - MARGIN })));
    return offers;
  }
}
