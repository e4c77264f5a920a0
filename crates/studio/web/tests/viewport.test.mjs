// The shell: play, the camera, files, and what happens when things go wrong.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, drop, example, launch, screenshot } from "./harness.mjs";
import { assertNear, boxOf, clock, dragBy, exportAs, openStudio, pixelsOf, settled, showTab } from "./studio.mjs";

const browser = await launch();

/**
 * Our mannequin as a VRM 1 avatar with no motion.
 * @param {string} folder
 */
function makeAvatar(folder) {
  execFileSync(binary, ["convert", example("jumping-jacks.csv"), "-o", "body.glb", "-q"], { cwd: folder });
  const glb = readFileSync(join(folder, "body.glb"));
  const end = 20 + glb.readUInt32LE(12);
  /** @type {unknown} */
  const parsed = JSON.parse(glb.subarray(20, end).toString());
  const gltf = /** @type {{nodes: {name: string, mesh?: number}[]}} */ (parsed);
  const bones = gltf.nodes.flatMap(({ name }, node) =>
    /^(Hips|Spine|Chest|Neck|Head|(Left|Right)\w+)$/.test(name)
      ? [/** @type {const} */ ([name.charAt(0).toLowerCase() + name.slice(1), { node }])]
      : [],
  );
  const meta = { name: "Test", authors: ["Posewright"], licenseUrl: "https://vrm.dev/licenses/1.0/" };
  const extensions = { VRMC_vrm: { specVersion: "1.0", meta, humanoid: { humanBones: Object.fromEntries(bones) } } };
  const text = JSON.stringify({ ...gltf, animations: undefined, extensionsUsed: ["VRMC_vrm"], extensions });
  const json = Buffer.from(text + " ".repeat(-Buffer.byteLength(text) & 3));
  const vrm = Buffer.concat([glb.subarray(0, 20), json, glb.subarray(end)]);
  vrm.writeUInt32LE(vrm.length, 8);
  vrm.writeUInt32LE(json.length, 12);
  return vrm;
}

test("it plays, steps and scrubs, with a camera that turns and follows", async (t) => {
  const { page } = await openStudio(t, browser, { tab: "edit", files: [example("walk.bvh")] });
  const view = page.getByRole("group", { name: "Edited motion" });
  const hips = page.getByRole("button", { name: "Move Hips" });
  assert((await pixelsOf(view, "wood")) > 3000, "the mannequin is drawn");

  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("ArrowLeft");
  assert.equal((await clock(page)).frame, 9);
  await page.keyboard.press("Space");
  await page.waitForFunction(() => !document.querySelector(".clock")?.textContent.endsWith("frame 9"));
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Play" }).waitFor();
  await dragBy(page.getByRole("slider", { name: "Playhead" }), 0, 0);
  const { time, duration } = await clock(page);
  assertNear(time, duration / 2, 0.05);

  await page.mouse.wheel(0, -600);
  await page.getByRole("slider", { name: "Playhead" }).getByText("0 s", { exact: true }).waitFor({ state: "detached" });

  await page.keyboard.press("End");
  await page.getByRole("button", { name: "Side", exact: true }).click();
  await settled(page);
  const [side, frame] = [await boxOf(hips), await boxOf(view)];
  assertNear(side.middleX, frame.middleX, frame.height / 6);
  await dragBy(view, 220, 0, { x: 0.1, y: 0.5 });
  assert(Math.abs((await boxOf(hips)).x - side.x) > 10, "the camera turned");

  const drawings = await page.evaluate(async () => {
    let count = 0;
    const context = document.querySelector("canvas.viewport");
    const gl = context instanceof HTMLCanvasElement ? context.getContext("webgl2") : null;
    if (gl) gl.clear = () => count++;
    await new Promise((done) => setTimeout(done, 300));
    if (gl) Reflect.deleteProperty(gl, "clear");
    return gl && count;
  });
  assert.equal(drawings, 0, "nothing is drawn while nothing changes");

  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Shortcuts" }).getByText("Play or pause").waitFor();
  await screenshot(page, "shortcuts");
  await page.keyboard.press("Escape");
  await page.keyboard.press("7");
  await page.getByRole("tab", { name: "Export", selected: true }).waitFor();
});

test("dropped files open, names stay text, and trouble gets a plain message", async (t) => {
  const { page, folder, stop } = await openStudio(t, browser, { tab: "export", expected: /Failed to load resource/ });
  const takes = page.getByRole("list", { name: "Takes" });
  const name = "<img src=x onerror=alert(1)>.bvh";
  await drop(page, { [name]: readFileSync(example("wave.bvh")) });
  await takes.locator("[aria-current]").getByText(name).waitFor();
  assert.equal(await page.locator("main img").count(), 0);
  await settled(page);

  await showTab(page, "Repair");
  const guess = page.getByRole("list", { name: "Notes" }).getByText("unit");
  await guess.waitFor();
  await page.getByRole("button", { name: "Read again" }).click();
  await page.getByRole("dialog").getByRole("combobox", { name: "Unit" }).selectOption("Centimetres");
  await screenshot(page, "options");
  await page.getByRole("dialog").getByRole("button", { name: "Read" }).click();
  await takes.getByText("Clip").nth(1).waitFor();
  await settled(page);
  assert.equal(await guess.count(), 0);
  await takes.getByRole("button", { name: `Close ${name}` }).click();
  await showTab(page, "Export");

  await drop(page, { "avatar.vrm": makeAvatar(folder) });
  await page.getByRole("list", { name: "Characters" }).locator("[aria-current]").getByText("VRM avatar").waitFor();
  await settled(page);
  assert((await pixelsOf(page.getByRole("group", { name: "What will be exported" }), "wood")) > 3000);
  assert((await exportAs(page, "vrm")).bytes.includes("VRMC_vrm"));

  await page.getByRole("button", { name: "Remove avatar.vrm" }).click();
  await page.locator("input[value=vrm]:disabled").waitFor();

  await drop(page, { "broken.bvh": "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0" });
  await page.getByRole("alert").getByText("broken.bvh").waitFor();
  await screenshot(page, "bad-file");
  await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();

  const second = name.replace(".bvh", "-2.bvh");
  await takes.getByRole("button", { name: `Close ${second}` }).click();
  await takes.getByText(second).waitFor({ state: "detached" });
  await takes.getByRole("button", { name: /^Close/ }).click();
  await page.getByRole("button", { name: "Choose a video" }).waitFor();
  await screenshot(page, "empty");

  await drop(page, { "jump.bvh": readFileSync(example("jump.bvh")) });
  await settled(page);
  await showTab(page, "Edit");
  const lost = page.getByRole("alert").getByText("The studio is not answering");
  await page.context().setOffline(true);
  await page.getByRole("slider", { name: "Age" }).fill("9");
  await lost.waitFor();
  await page.context().setOffline(false);
  await lost.waitFor({ state: "hidden" });
  await settled(page);
  await page.reload();
  await settled(page);
  assert.equal(await page.getByRole("slider", { name: "Age" }).inputValue(), "9", "an edit outlives a lost connection");

  await stop();
  await page.getByRole("slider", { name: "Age" }).fill("10");
  await lost.waitFor();
  await screenshot(page, "lost-server");
});
