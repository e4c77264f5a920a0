/**
 * A take's steps as the page's controls see them.
 *
 * Each control has at most one step, of which it changes only its own options. Any other step stays where it is.
 */

import type { DocumentInfo, Step, StepKind, StepOf } from "../api";
import type { JoinAt, Nudge, Shift } from "../types";

const BANDS = 6;
/** The order in which new steps are put. */
const ORDER: StepKind[] = ["blend", "layer", "steer", "filter", "scale", "retarget", "adjust", "loop"];

/** A stretch that is marked good (left as the sensor gave it) or bad (replaced). With no joints, it is of all. */
export interface Mark {
  good: boolean;
  joints: string[];
  start: number;
  end: number;
}

/** A clip in a shot, and how it follows the one before. What is null is found. */
export interface Part {
  clip: string;
  start: number | null;
  end: number | null;
  join: Omit<JoinAt, "after">;
}

export function partOf(clip: string): Part {
  return { clip, start: null, end: null, join: { leave: null, enter: null, fade: null } };
}

export interface Edits {
  /** Only a shot has these. */
  sequence: Part[] | null;
  /** Only a set has this. */
  set: { clips: { clip: string; name: string }[]; inPlace: boolean; fps: number } | null;
  layers: StepOf<"layer">[];
  steer: StepOf<"steer"> | null;
  loop: StepOf<"loop"> | null;
  repair: { on: boolean; strength: number; marks: Mark[]; views: string[] };
  trim: { start: number; end: number } | null;
  /** `weight` is the other clip's share, from 0 to 1. */
  blend: { clip: string; weight: number } | null;
  /** Octave bands, slowest first. 1 changes nothing. */
  gains: number[];
  age: number | null;
  childlike: number;
  /** With none, the take's own skin, or else the mannequin. */
  character: string | null;
  warp: { reach: Nudge[]; retime: Shift[]; falloff: number; plantFeet: boolean };
}

export function same(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Whether all its options but these are at their defaults. */
function hasOnly(step: Step, ...options: string[]): boolean {
  const isUnset = (value: unknown) => value == null || value === false || same(value, []);
  return Object.entries(step).every(([name, value]) => name === "do" || options.includes(name) || isUnset(value));
}

/** How many steps it takes to make the whole clip, which marks and the trim are on. */
function wholeLength(steps: Step[]): number {
  return steps.findLastIndex((step) => ["repair", "solve", "perform", "sequence", "pack"].includes(step.do)) + 1;
}

function withoutLoop(steps: Step[]): Step[] {
  return steps.at(-1)?.do === "loop" ? steps.slice(0, -1) : steps;
}

/** The step of each control. */
function controlled(steps: Step[]) {
  const all = <Kind extends StepKind>(kind: Kind, among = steps) =>
    among.filter((step) => step.do === kind) as StepOf<Kind>[];
  const [whole, rest] = [steps.slice(0, wholeLength(steps)).slice(-1), steps.slice(wholeLength(steps))];
  const isByWeight = ({ key, reach, speed, turn }: StepOf<"blend">) =>
    hasOnly({ do: "blend", key, reach, speed, turn });
  return {
    sequence: all("sequence", steps.slice(0, 1)).at(0),
    set: all("pack", steps.slice(0, 1)).at(0),
    layers: all("layer", rest),
    steer: all("steer", rest).find(({ path }) => path == null),
    loop: all("loop", rest.slice(-1)).at(0),
    repair: all("repair", whole).at(0),
    solve: all("solve", whole).at(0),
    trim: all("trim", rest.slice(0, 1)).at(0),
    blend: all("blend", rest).find((step) => step.with?.length === 1 && isByWeight(step)),
    filter: all("filter", rest).find(({ gains, edges }) => gains?.length === BANDS && !edges?.length),
    scale: all("scale", rest).find(({ factor, height }) => factor == null && height == null),
    body: rest.filter((step) => step.do === "retarget" || step.do === "scale").findLast(({ to }) => to != null),
    adjust: all("adjust", withoutLoop(rest).slice(-1)).at(0),
  };
}

/** The steps that no control shows. */
export function otherSteps(steps: Step[]): Step[] {
  const shown: unknown[] = Object.values(controlled(steps)).flat();
  return steps.filter((step) => !shown.includes(step));
}

export function editsOf(steps: Step[], { seconds }: DocumentInfo): Edits {
  const { sequence, set, layers, steer, loop, repair, trim, blend, filter, scale, body, adjust } = controlled(steps);
  const part = (clip: string, place: number): Part => {
    const { start = null, end = null } = sequence?.cut?.find((cut) => cut.clip === place + 1) ?? {};
    const { leave = null, enter = null, fade = null } = sequence?.join?.find(({ after }) => after === place) ?? {};
    return { clip, start, end, join: { leave, enter, fade } };
  };
  const members = set?.with?.map((clip, place) => ({ clip, name: set.names?.[place] ?? clip }));
  const marks = (good: boolean) =>
    (repair?.[good ? "protect" : "force"] ?? []).map(({ joints, start, end }) => {
      return { good, joints, start: start ?? 0, end: end ?? seconds };
    });
  const [own = 1, other = 1] = blend?.weights ?? [];
  return {
    sequence: sequence?.with?.map(part) ?? null,
    set: members ? { clips: members, inPlace: set?.in_place ?? false, fps: set?.fps ?? 30 } : null,
    layers,
    steer: steer ?? null,
    loop: loop ?? null,
    repair: {
      on: !!repair && !repair.off,
      strength: repair?.strength ?? 1,
      marks: [...marks(false), ...marks(true)],
      views: repair?.view ?? [],
    },
    trim: trim ? { start: trim.start ?? 0, end: trim.end ?? seconds } : null,
    blend: blend ? { clip: blend.with?.[0] ?? "", weight: other / (own + other) } : null,
    gains: filter?.gains ?? Array<number>(BANDS).fill(1),
    age: scale?.age ?? null,
    childlike: scale?.childlike ?? 0,
    character: (set ?? body)?.to ?? null,
    warp: {
      reach: adjust?.reach ?? [],
      retime: adjust?.retime ?? [],
      falloff: adjust?.falloff ?? 1,
      plantFeet: !adjust?.free_feet,
    },
  };
}

/** Puts `next` in the place of `old`, or in its own place. With no `next`, `old` is taken out. */
function put(steps: Step[], old: Step | undefined, next: Step | null | false): void {
  if (old) steps.splice(steps.indexOf(old), 1, ...(next ? [next] : []));
  if (old || !next) return;
  const [whole, rank] = [wholeLength(steps), ORDER.indexOf(next.do)];
  const later = steps.findIndex((step, place) => place >= whole && ORDER.indexOf(step.do) > rank);
  steps.splice(rank < 0 ? whole : later < 0 ? steps.length : later, 0, next);
}

/** A change of size and one of character are one step, in which the character keeps its proportions. */
function writeBody(steps: Step[], { age, childlike, character }: Edits): void {
  const { set, scale, body } = controlled(steps);
  if (set) {
    put(steps, set, { ...set, to: character, to_map: null });
    return;
  }
  const target = { to: character, to_map: character === body?.to ? body.to_map : null };
  const isApart = body !== undefined && body !== scale && (scale !== undefined || body.do === "scale");
  if (isApart) put(steps, body, (character !== null || body.do === "scale") && { ...body, ...target });
  const old = isApart ? scale : (scale ?? body);
  const size = { age, sex: age === null ? null : scale?.sex, childlike: childlike || null };
  const next: Step = { ...old, do: "scale", ...size, ...(!isApart && target) };
  const { to, to_map, in_place } = next;
  if (!hasOnly(next, "to", "to_map", "in_place")) put(steps, old, next);
  else put(steps, old, to != null && { do: "retarget", to, to_map, in_place });
}

const WRITERS: Record<keyof Edits, (steps: Step[], edits: Edits, take: DocumentInfo) => void> = {
  sequence(steps, { sequence }) {
    const [old, parts] = [controlled(steps).sequence, sequence ?? []];
    const cut = parts.flatMap(({ start, end }, place) =>
      (start ?? end) === null ? [] : { clip: place + 1, start, end },
    );
    const isSet = (join: Part["join"], place: number) => place > 0 && Object.values(join).some((time) => time !== null);
    const join = parts.flatMap(({ join }, after) => (isSet(join, after) ? { after, ...join } : []));
    if (old) put(steps, old, { ...old, with: parts.map(({ clip }) => clip), cut, join });
  },
  set(steps, { set }) {
    const old = controlled(steps).set;
    if (!old || !set) return;
    const [clips, names] = [set.clips.map(({ clip }) => clip), set.clips.map(({ name }) => name)];
    put(steps, old, { ...old, with: clips, names, in_place: set.inPlace, fps: set.fps === 30 ? null : set.fps });
  },
  layers(steps, { layers }) {
    const old = controlled(steps).layers;
    for (let place = 0; place < Math.max(old.length, layers.length); place++)
      put(steps, old[place], layers[place] ?? null);
  },
  steer: (steps, { steer }) => put(steps, controlled(steps).steer, steer && !hasOnly(steer) && steer),
  loop: (steps, { loop }) => put(steps, controlled(steps).loop, loop),
  repair(steps, { repair: { on, strength, marks, views } }, { points }) {
    const old = controlled(steps).repair ?? controlled(steps).solve;
    const [protect, force] = [true, false].map((wanted) =>
      marks.filter(({ good }) => good === wanted).map(({ joints, start, end }) => ({ joints, start, end })),
    );
    const next: Step = {
      ...old,
      do: "repair",
      off: !on,
      strength: strength === 1 ? null : strength,
      protect,
      force,
      view: views,
    };
    put(steps, old, (on || points || !hasOnly(next, "off")) && next);
  },
  trim: (steps, { trim }) => put(steps, controlled(steps).trim, trim && { do: "trim", ...trim }),
  blend(steps, { blend }) {
    const old = controlled(steps).blend;
    put(steps, old, blend && { ...old, do: "blend", with: [blend.clip], weights: [1 - blend.weight, blend.weight] });
  },
  gains(steps, { gains }) {
    const old = controlled(steps).filter;
    const next: Step = { ...old, do: "filter", gains };
    put(steps, old, (gains.some((gain) => gain !== 1) || !hasOnly(next, "gains")) && next);
  },
  age: writeBody,
  childlike: writeBody,
  character: writeBody,
  warp(steps, { warp: { reach, retime, falloff, plantFeet } }) {
    const next: Step = { do: "adjust", falloff: falloff === 1 ? null : falloff, free_feet: !plantFeet, reach, retime };
    put(steps, controlled(steps).adjust, !hasOnly(next) && next);
  },
};

export const CONTROLS = Object.keys(WRITERS) as (keyof Edits)[];

/** The steps after `change` to their controls. New numbers are rounded to millionths, for whoever reads the project. */
export function edited(before: Step[], take: DocumentInfo, change: (edits: Edits) => void): Step[] {
  const old = editsOf(before, take);
  const [edits, steps] = [structuredClone(old), [...before]];
  change(edits);
  for (const control of CONTROLS) if (!same(old[control], edits[control])) WRITERS[control](steps, edits, take);
  const round = (_: string, value: unknown) => (typeof value === "number" ? Number(value.toFixed(6)) : value);
  return steps.map((step) => (before.includes(step) ? step : (JSON.parse(JSON.stringify(step), round) as Step)));
}

/** The whole clip, with no edit; that on its character; and all but a loop. */
export function unedited(steps: Step[]): Record<"whole" | "worn" | "uncut", Step[]> {
  const [whole, { body }] = [steps.slice(0, wholeLength(steps)), controlled(steps)];
  return {
    whole,
    uncut: withoutLoop(steps),
    worn: body ? [...whole, { do: "retarget", to: body.to, to_map: body.to_map }] : whole,
  };
}
