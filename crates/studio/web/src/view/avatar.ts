import { VRMLoaderPlugin, VRMUtils, type VRM } from "@pixiv/three-vrm";
import { Box3, Group, Quaternion, Vector3, type Mesh, type Object3D } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Figure } from "../api";
import { clamp } from "../ui/dom";

/** Position x, y, z and quaternion x, y, z, w. */
const POSE_STRIDE = 7;
/** A longer step would throw hair and clothes about. */
const LONGEST_SPRING_SECONDS = 0.05;

const DISPOSAL_MILLISECONDS = 2000;

interface Skin {
  scene: Group;
  nodes: Object3D[];
  vrm: VRM | undefined;
  /** At rest, before `Figure.sceneScale`. */
  size: Vector3;
}

async function loadSkin(figure: Figure): Promise<Skin> {
  const loader = new GLTFLoader();
  if (figure.vrm) loader.register((parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
  const gltf = await loader.loadAsync(figure.skin).catch((cause: unknown) => {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`The character cannot be drawn: ${reason}`, { cause });
  });
  const nodes = (await gltf.parser.getDependencies("node")) as Object3D[];
  gltf.scene.traverse((object) => {
    // A skin's bounds are those of its rest pose, which it soon leaves.
    object.frustumCulled = false;
    object.castShadow = true;
  });
  gltf.scene.updateMatrixWorld(true);
  const size = new Box3().setFromObject(gltf.scene).getSize(new Vector3());
  return { scene: gltf.scene, nodes, vrm: gltf.userData.vrm as VRM | undefined, size };
}

/** A skin that the server's poses drive. Add it to a view's scene, and invalidate the view after posing it. */
export class Avatar extends Group {
  figure: Figure | null = null;
  private wanted: { url: string; skin: Promise<Skin> } | null = null;
  private skin: Skin | null = null;
  private joints: (Object3D | undefined)[] = [];
  private settledAt = 0;
  private readonly nextPosition = new Vector3();
  private readonly nextRotation = new Quaternion();

  /** Takes on a figure, loading its skin if that is new. Gives false if a later call overtook this one. */
  async setFigure(figure: Figure): Promise<boolean> {
    if (this.wanted?.url !== figure.skin) this.wanted = { url: figure.skin, skin: loadSkin(figure) };
    const { wanted } = this;
    const skin = await wanted.skin.catch((error: unknown) => {
      if (this.wanted === wanted) this.wanted = null;
      throw error;
    });
    if (this.wanted !== wanted) return false;
    if (this.skin !== skin) {
      // Once the new skin has been drawn, it holds the shaders that the two share, and they need no compiling.
      const old = this.skin?.scene;
      if (old) setTimeout(() => VRMUtils.deepDispose(old), DISPOSAL_MILLISECONDS);
      this.clear().add(skin.scene);
      this.skin = skin;
    }
    this.figure = figure;
    skin.scene.scale.setScalar(figure.sceneScale);
    this.joints = figure.joints.map(({ node }) => skin.nodes[node]);
    figure.joints.forEach(({ scale }, joint) => this.joints[joint]?.scale.fromArray(scale));
    return true;
  }

  /** Its height at rest in metres, or most of its length if it is a long, low animal. */
  get height(): number {
    if (!this.skin || !this.figure) return 1.75;
    const { x, y, z } = this.skin.size;
    return Math.max(y, 0.6 * x, 0.8 * z) * this.figure.sceneScale || 1.75;
  }

  /** Shows a frame of `poses` (frame, joint, 7 numbers). A fraction lies between two frames. */
  pose(poses: ArrayLike<number>, frame = 0): void {
    const length = this.joints.length * POSE_STRIDE;
    const start = Math.floor(frame) * length;
    const share = start + 2 * length <= poses.length ? frame % 1 : 0;
    if (start + length > poses.length) return;
    this.joints.forEach((node, joint) => {
      const at = start + joint * POSE_STRIDE;
      node?.position.fromArray(poses, at);
      node?.quaternion.fromArray(poses, at + 3);
      if (share === 0) return;
      node?.position.lerp(this.nextPosition.fromArray(poses, at + length), share);
      node?.quaternion.slerp(this.nextRotation.fromArray(poses, at + length + 3), share);
    });
    this.updateMatrixWorld(true);
  }

  /** Lets a VRM's hair, clothes and constraints follow the pose. With no time passed, as after a seek, they rest. */
  settle(seconds: number): void {
    const vrm = this.skin?.vrm;
    if (seconds <= 0) vrm?.springBoneManager?.reset();
    vrm?.update(clamp(seconds, 0, LONGEST_SPRING_SECONDS));
  }

  /** As `settle`, by the time since the last call. */
  settleLive(): void {
    const now = performance.now() / 1000;
    this.settle(now - this.settledAt);
    this.settledAt = now;
  }

  /** Scales each joint, and all that hangs from it, by a factor of its own size. */
  scaleJoints(factors: ArrayLike<number>): void {
    this.figure?.joints.forEach(({ scale }, joint) => {
      this.joints[joint]?.scale.fromArray(scale).multiplyScalar(factors[joint] ?? 1);
    });
  }

  /** Sets the weight of a VRM's expression, or else of each morph target with this name. */
  morph(name: string, weight: number): void {
    const expression = this.skin?.vrm?.expressionManager?.getExpression(name);
    if (expression) expression.weight = weight;
    else {
      this.traverse((object) => {
        const { morphTargetDictionary, morphTargetInfluences } = object as Partial<Mesh>;
        const target = morphTargetDictionary?.[name];
        if (morphTargetInfluences && target !== undefined) morphTargetInfluences[target] = weight;
      });
    }
  }

  /** In the world. */
  jointPosition(joint: number): Vector3 {
    return this.joints[joint]?.getWorldPosition(new Vector3()) ?? new Vector3();
  }

  /** The height in the world of the lowest joint. */
  get lowest(): number {
    return Math.min(...this.joints.map((_, joint) => this.jointPosition(joint).y));
  }

  /** What a camera should follow, in the world: the hips, or else the middle of the joints. */
  get place(): Vector3 {
    const hips = this.figure?.joints.findIndex(({ humanoid }) => humanoid === "Hips") ?? -1;
    if (hips >= 0) return this.jointPosition(hips);
    const sum = this.joints.reduce((total, _, joint) => total.add(this.jointPosition(joint)), new Vector3());
    return sum.divideScalar(this.joints.length || 1);
  }
}
