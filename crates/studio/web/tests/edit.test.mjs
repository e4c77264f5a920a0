import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, example, launch, screenshot } from "./harness.mjs";
import { assertNear, boxOf, clock, dragBy, exportAs, openStudio, settled, showTab, slide } from "./studio.mjs";

const browser = await launch();

test("a dragged hand sets a key, which moves in time, is undone, and is repeated by a run of the project", async (t) => {
  const { page, folder } = await openStudio(t, browser, { tab: "edit", files: [example("wave.bvh")] });
  const hand = page.getByRole("button", { name: "Move Left hand" });
  const key = page.getByRole("button", { name: /^Left hand key at/ });
  await dragBy(page.getByRole("slider", { name: "Playhead" }), 0, 0, { x: 0.4, y: 0.5 });
  const [atFirst, resting] = [await clock(page), await boxOf(hand)];

  await dragBy(hand, 40, -70);
  const raised = await boxOf(hand);
  assertNear(raised.x, resting.x + 40, 4);
  assertNear(raised.y, resting.y - 70, 4);
  await dragBy(key, 80, 0);
  const later = await clock(page);
  assert(later.time > atFirst.time + 0.1 && later.duration > atFirst.duration + 0.1, "the key and the end come later");
  assertNear((await boxOf(hand)).y, raised.y, 4);
  await screenshot(page, "edit");

  await page.keyboard.press("Control+z");
  await settled(page);
  assert.equal((await clock(page)).duration, atFirst.duration);
  await page.getByRole("button", { name: "Undo" }).click();
  await settled(page);
  assert.equal(await key.count(), 0);
  assertNear((await boxOf(hand)).y, resting.y, 1);
  await page.getByRole("button", { name: "Redo" }).click();
  await page.keyboard.press("Control+Shift+z");
  await settled(page);
  assert.equal((await clock(page)).duration, later.duration);

  await page.getByRole("button", { name: "Move Right foot" }).press("Shift+ArrowUp");
  await page.getByRole("button", { name: /^Right foot key at/ }).waitFor();
  await page.keyboard.press("Delete");
  await settled(page);
  assert.equal(await page.getByRole("list", { name: "Keys" }).getByRole("listitem").count(), 2);

  await page
    .getByRole("list", { name: "Keys" })
    .getByRole("button", { name: /^Left hand/ })
    .click();
  await slide(page, "Hold in place", 0.5);
  await page.locator(".track .hold").waitFor();
  await page.getByRole("slider", { name: "Playhead" }).press("ArrowRight");
  await dragBy(hand, 0, 30);
  assert.equal(await key.count(), 1, "a drag within a hold changes the hold");
  assertNear((await boxOf(hand)).y, raised.y + 30, 6);

  const elbow = await boxOf(page.getByRole("button", { name: "Move Right hand" }));
  await page.keyboard.press("r");
  await dragBy(page.getByRole("button", { name: "Turn Right upper arm" }), 50, 0);
  await page.getByRole("button", { name: /^Right upper arm key at/ }).waitFor();
  const turned = await boxOf(page.getByRole("button", { name: "Turn Right hand" }));
  assert(Math.hypot(turned.x - elbow.x, turned.y - elbow.y) > 25, "the hand goes with the arm");
  await screenshot(page, "edit-turn");

  await showTab(page, "Export");
  const exported = await exportAs(page, "csv");
  await page.getByRole("list", { name: "Outputs" }).getByText("exports/wave.csv").waitFor();
  await screenshot(page, "outputs");
  execFileSync(binary, ["run", "posewright.toml", "-q"], { cwd: folder });
  assert(readFileSync(join(folder, "exports/wave.csv")).equals(exported.bytes));
});

test("each slider changes the motion, and every format is exported", async (t) => {
  const { page } = await openStudio(t, browser, { tab: "edit", files: [example("walk.bvh"), example("wave.bvh")] });
  await page.getByRole("list", { name: "Takes" }).getByRole("button", { name: /^walk/ }).click();
  await settled(page);
  await dragBy(page.getByRole("slider", { name: "Playhead" }), 0, 0, { x: 0.4, y: 0.5 });
  /** @param {() => Promise<unknown>} change */
  const assertMoves = async (change) => {
    const places = () => page.locator(".handle").evaluateAll((rings) => rings.map((ring) => ring.style.translate));
    const before = await places();
    await change();
    await settled(page);
    assert.notDeepEqual(await places(), before);
    assert.equal(await page.getByRole("alert").count(), 0);
  };
  await page.keyboard.press("t");
  await settled(page);
  await page.getByRole("button", { name: /^Timing key at/ }).press("Shift+ArrowRight");
  await settled(page);
  assertNear((await clock(page)).time, 1.6 + 10 / 30, 0.04);
  await page.keyboard.press("Delete");
  await settled(page);
  await assertMoves(() => slide(page, "0.5 to 1 Hz", 1.6));
  await assertMoves(() => page.getByRole("combobox", { name: "Blend with" }).selectOption({ label: "wave.bvh" }));
  await assertMoves(() => slide(page, "Its weight", 0.2));
  const head = page.getByRole("button", { name: "Move Head" });
  const adult = await boxOf(head);
  await slide(page, "Age", 5);
  assert((await boxOf(head)).y > adult.y + 60, "a child is shorter");
  await assertMoves(() => slide(page, "Childlike manner", 1));
  await screenshot(page, "edit-sliders");

  await showTab(page, "Export");
  await screenshot(page, "export");
  const starts = {
    glb: "glTF",
    fbx: "Kaydara FBX",
    bvh: "HIERARCHY",
    vrma: "glTF",
    gltf: "{",
    csv: "time,",
    trc: "PathFileType",
  };
  const offered = await page
    .locator("input[name=format]:enabled")
    .evaluateAll((inputs) => inputs.map((input) => input.getAttribute("value")));
  assert.deepEqual(offered, Object.keys(starts).toSpliced(2, 0, "mp4"));
  for (const [extension, start] of Object.entries(starts)) {
    const { name, bytes } = await exportAs(page, extension);
    assert.equal(name, `walk-edited.${extension}`);
    assert.equal(bytes.toString("utf8", 0, start.length), start);
  }
});
