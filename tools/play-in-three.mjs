// Plays files in three.js, and writes where their joints go: node tools/play-in-three.mjs JOBS.json
import { readFile, writeFile } from "node:fs/promises";
import { VRMHumanBoneList, VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { AnimationMixer, Box3, LoopOnce, Texture, TextureLoader, Vector3 } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** @import { AnimationClip, Object3D } from "three" */
/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { VRM } from "@pixiv/three-vrm" */
/** @typedef {{ file: string, avatar: string | null, times: number[], answer: string }} Job */
/** @typedef {{ scene: Object3D, clip: AnimationClip, nodes: [string, Object3D][], settle: () => void }} Stage */

/**
 * @param {string} path
 * @param {boolean} withVrm whether the VRM extensions are read, or the file is taken as plain glTF
 */
async function load(path, withVrm) {
  // Node cannot decode images, and joints do not need them.
  const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  if (withVrm) {
    loader.register((parser) => new VRMLoaderPlugin(parser));
    loader.register((parser) => new VRMAnimationLoaderPlugin(parser));
  }
  return loader.parseAsync(new Uint8Array(await readFile(path)).buffer, "");
}

/**
 * three.js takes the punctuation out of names, so the file's own are used.
 * @param {GLTF} gltf
 * @param {Object3D[]} [chosen]
 * @returns {Promise<[string, Object3D][]>}
 */
async function named({ parser }, chosen) {
  /** @type {Object3D[]} */
  const all = await parser.getDependencies("node");
  return (chosen ?? all).map((node) => [parser.json.nodes[all.indexOf(node)].name || `Node_${all.indexOf(node)}`, node]);
}

/**
 * @param {string} path
 * @returns {Promise<Stage>}
 */
async function stageFbx(path) {
  // Node cannot decode images, and shapes do not need them.
  Object.assign(globalThis, { window: { URL } });
  Object.assign(TextureLoader.prototype, { load: () => new Texture() });
  const scene = new FBXLoader().parse(new Uint8Array(await readFile(path)).buffer, "");
  scene.scale.multiplyScalar(scene.userData.unitScaleFactor / 100);
  const bones = scene.getObjectsByProperty("type", "Bone");
  return { scene, clip: scene.animations[0], nodes: bones.map((bone) => [bone.userData.originalName, bone]), settle: () => {} };
}

/**
 * @param {Job} job
 * @returns {Promise<Stage>} a GLB or an FBX with its first clip, or an avatar with a VRMA
 */
async function stage({ file, avatar }) {
  if (file.endsWith(".fbx")) return stageFbx(file);
  if (avatar === null) {
    const gltf = await load(file, false);
    return { scene: gltf.scene, clip: gltf.animations[0], nodes: await named(gltf), settle: () => {} };
  }
  const gltf = await load(avatar, true);
  /** @type {VRM} */
  const vrm = gltf.userData.vrm;
  const clip = createVRMAnimationClip((await load(file, true)).userData.vrmAnimations[0], vrm);
  const nodes = VRMHumanBoneList.flatMap((bone) => vrm.humanoid.getRawBoneNode(bone) ?? []);
  return { scene: gltf.scene, clip, nodes: await named(gltf, nodes), settle: () => vrm.humanoid.update() };
}

/**
 * Each node's place in the world at each time, by its name, and the skin's extent at every fourth.
 * @param {Job} job
 */
async function play(job) {
  const { scene, clip, nodes, settle } = await stage(job);
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce, 1);
  action.clampWhenFinished = true;
  /** @type {number[][]} */
  const skin = [];
  const poses = job.times.map((time, sample) => {
    action.reset().play();
    mixer.setTime(time);
    settle();
    scene.updateMatrixWorld(true);
    const box = sample % 4 === 0 && new Box3().setFromObject(scene, true);
    if (box) skin.push(box.isEmpty() ? [] : [...box.min, ...box.max]);
    return nodes.map(([, node]) => node.getWorldPosition(new Vector3()).toArray());
  });
  if (!poses.flat(2).every(Number.isFinite)) throw new Error("a joint has no finite position");
  // A mesh often has the name of the bone above it, and then the bone is meant.
  const rank = (/** @type {number} */ node) => Number(nodes[node][1].type === "Bone");
  const order = [...nodes.keys()].sort((a, b) => rank(a) - rank(b));
  return { joints: Object.fromEntries(order.map((node) => [nodes[node][0], poses.map((pose) => pose[node])])), skin };
}

/** @type {Job[]} */
const jobs = JSON.parse(await readFile(process.argv[2], "utf8"));
for (const job of jobs) {
  const answer = await play(job).catch((problem) => ({ error: String(problem) }));
  await writeFile(job.answer, JSON.stringify(answer));
}
