// Plays files in three.js, and writes where their joints go: node tools/play-in-three.mjs JOBS.json
import { readFile, writeFile } from "node:fs/promises";
import { VRMHumanBoneList, VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** @import { AnimationClip, Object3D } from "three" */
/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { VRM } from "@pixiv/three-vrm" */
/** @typedef {{ file: string, avatar: string | null, times: number[], answer: string }} Job */
/** @typedef {{ gltf: GLTF, clip: AnimationClip, nodes: Object3D[], settle: () => void }} Stage */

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
 * @param {Job} job
 * @returns {Promise<Stage>} a GLB with its first clip, or an avatar with a VRMA
 */
async function stage({ file, avatar }) {
  if (avatar === null) {
    const gltf = await load(file, false);
    return { gltf, clip: gltf.animations[0], nodes: await gltf.parser.getDependencies("node"), settle: () => {} };
  }
  const gltf = await load(avatar, true);
  /** @type {VRM} */
  const vrm = gltf.userData.vrm;
  const clip = createVRMAnimationClip((await load(file, true)).userData.vrmAnimations[0], vrm);
  const nodes = VRMHumanBoneList.flatMap((bone) => vrm.humanoid.getRawBoneNode(bone) ?? []);
  return { gltf, clip, nodes, settle: () => vrm.humanoid.update() };
}

/**
 * @param {Job} job
 * @returns {Promise<Record<string, number[][]>>} for each node's name, its place in the world at each time
 */
async function play(job) {
  const { gltf, clip, nodes, settle } = await stage(job);
  const mixer = new AnimationMixer(gltf.scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce, 1);
  action.clampWhenFinished = true;
  const poses = job.times.map((time) => {
    action.reset().play();
    mixer.setTime(time);
    settle();
    return nodes.map((node) => node.getWorldPosition(new Vector3()).toArray());
  });
  if (!poses.flat(2).every(Number.isFinite)) throw new Error("a joint has no finite position");
  // three.js takes the punctuation out of names, so the file's own are used.
  const all = await gltf.parser.getDependencies("node");
  const names = nodes.map((node) => gltf.parser.json.nodes[all.indexOf(node)].name || `Node_${all.indexOf(node)}`);
  // A mesh often has the name of the bone above it, and then the bone is meant.
  const rank = (/** @type {number} */ node) => Number(nodes[node].type === "Bone");
  const order = [...nodes.keys()].sort((a, b) => rank(a) - rank(b));
  return Object.fromEntries(order.map((node) => [names[node], poses.map((pose) => pose[node])]));
}

/** @type {Job[]} */
const jobs = JSON.parse(await readFile(process.argv[2], "utf8"));
for (const job of jobs) {
  const answer = await play(job).then(
    (joints) => ({ joints }),
    (problem) => ({ error: String(problem) }),
  );
  await writeFile(job.answer, JSON.stringify(answer));
}
