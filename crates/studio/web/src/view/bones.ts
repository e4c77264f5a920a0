import {
  Color,
  CylinderGeometry,
  Group,
  InstancedMesh,
  MeshLambertMaterial,
  Object3D,
  SphereGeometry,
  Vector3,
} from "three";
import { TRUSTED, UNDETECTED } from "../api";
import { clamp } from "../ui/dom";

/** For `TRUSTED`, `REPLACED` and `UNDETECTED`. styles/base.css has the same. */
export const STATE_COLOURS = ["#4d94ff", "#f5554a", "#f7cb45"] as const;

const COLOURS = STATE_COLOURS.map((colour) => new Color(colour));
const MOST_JOINTS = 256;
/** Metres, for a person. */
const JOINT_RADIUS = 0.026;
const BONE_RADIUS = 0.012;
/** Bones shorter than this, in metres, are drawn thinner, so that fingers stay apart. */
const FULL_LENGTH = 0.11;
const UP = new Vector3(0, 1, 0);

/** A skeleton of balls and sticks: blue where trusted, red where replaced, yellow where undetected. */
export class Bones extends Group {
  private readonly material = new MeshLambertMaterial();
  private readonly balls = new InstancedMesh(new SphereGeometry(1, 14, 10), this.material, MOST_JOINTS);
  private readonly sticks = new InstancedMesh(new CylinderGeometry(1, 1, 1, 8, 1, true), this.material, MOST_JOINTS);
  private readonly part = new Object3D();

  constructor() {
    super();
    for (const mesh of [this.balls, this.sticks]) {
      mesh.setColorAt(0, new Color());
      Object.assign(mesh, { count: 0, castShadow: true, frustumCulled: false });
      this.add(mesh);
    }
  }

  /**
   * `positions` has x, y, z in the world for each joint, and `states` one entry. A joint at NaN is drawn yellow at
   * its place in `fallback`, or else left out.
   */
  show(
    parents: readonly (number | null)[],
    positions: ArrayLike<number>,
    states?: ArrayLike<number>,
    fallback?: ArrayLike<number>,
  ): void {
    const missing = (joint: number) => !Number.isFinite(positions[3 * joint]);
    const points = parents.slice(0, MOST_JOINTS).map((_, joint) => {
      const point = new Vector3().fromArray(missing(joint) ? (fallback ?? positions) : positions, 3 * joint);
      return Number.isFinite(point.lengthSq()) ? point : null;
    });
    const { part } = this;
    this.balls.count = this.sticks.count = 0;
    points.forEach((point, joint) => {
      if (!point) return;
      const state = missing(joint) ? UNDETECTED : (states?.[joint] ?? TRUSTED);
      const parent = points[parents[joint] ?? -1];
      const length = parent?.distanceTo(point) ?? Infinity;
      const girth = clamp(length / FULL_LENGTH, 0.3, 1);
      part.position.copy(point);
      part.scale.setScalar(JOINT_RADIUS * girth);
      this.append(this.balls, state);
      if (!parent || length === 0) return;
      part.position.lerp(parent, 0.5);
      part.quaternion.setFromUnitVectors(UP, point.clone().sub(parent).normalize());
      part.scale.set(BONE_RADIUS * girth, length, BONE_RADIUS * girth);
      this.append(this.sticks, state);
    });
  }

  private append(mesh: InstancedMesh, state: number): void {
    this.part.updateMatrix();
    mesh.setMatrixAt(mesh.count, this.part.matrix);
    mesh.setColorAt(mesh.count++, COLOURS[state] ?? new Color());
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }
}
