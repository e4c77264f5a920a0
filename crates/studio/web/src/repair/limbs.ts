import type { Inspection } from "../api";

export interface Limb {
  name: string;
  /** Indices into `Inspection.joints`, from the trunk outward. */
  joints: number[];
}

const LIMBS = ["Trunk and head", "Left arm", "Right arm", "Left leg", "Right leg"];

function limbOf(joint: string): string {
  const side = /^(Left|Right)(?!E)/.exec(joint)?.[0];
  if (!side) return "Trunk and head";
  return `${side} ${/Leg|Foot|Toe|Heel/.test(joint) ? "leg" : "arm"}`;
}

/** The joints in the order of the map's rows. */
export function limbsOf({ joints }: Inspection): Limb[] {
  return LIMBS.map((name) => ({
    name,
    joints: joints.flatMap((joint, index) => (limbOf(joint.name) === name ? [index] : [])),
  })).filter((limb) => limb.joints.length > 0);
}
