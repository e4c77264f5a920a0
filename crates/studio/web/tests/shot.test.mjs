// From an empty start to a shot and a set, with the export held against what the page was shown.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { downloadBy, drop, example, launch, openPage, screenshot, serve } from "./harness.mjs";
import { assertNear, boxOf, clock, column, dragBy, exportAs, settled, showTab, slide } from "./studio.mjs";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
const expected = /Failed to load resource/;

/**
 * @param {import("node:test").TestContext} t
 * @param {string[]} names
 */
async function fromNothing(t, names) {
  const server = await serve(t);
  const page = await openPage(t, browser, server.url, expected);
  await page.getByRole("button", { name: "Open a file" }).waitFor();
  await screenshot(page, "welcome");
  await drop(page, Object.fromEntries(names.map((name) => [name, readFileSync(example(name))])));
  await settled(page);
  return { page, ...server };
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const take = (page, name) =>
  page.getByRole("list", { name: "Takes" }).getByRole("button", { name: new RegExp(`^${name}`) });

/** @type {(page: Page, label: string, choice: string) => Promise<void>} */
async function choose(page, label, choice) {
  await page.getByRole("combobox", { name: label }).selectOption({ label: choice });
  await settled(page);
}

/**
 * Keeps the hips' path in the last result that the page gets, from its next load on.
 * @param {Page} page
 */
async function watchResults(page) {
  await page.addInitScript(() => {
    const fetch = window.fetch.bind(window);
    window.fetch = async (...request) => {
      const response = await fetch(...request);
      if (response.ok && response.url.includes("/result")) {
        const bytes = await response.clone().arrayBuffer();
        const length = new DataView(bytes).getUint32(0, true);
        /** @type {unknown} */
        const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
        const { frames, figure } = /** @type {import("../src/types").ResultHeader} */ (header);
        const poses = new Float32Array(bytes, 4 + length, 7 * frames * figure.joints.length);
        document.body.dataset.hips = Array.from(
          { length: frames },
          (_, frame) => poses[7 * frame * figure.joints.length + 2],
        ).join();
      }
      return response;
    };
  });
  await page.reload();
  await settled(page);
}

/** @param {Page} page */
async function assertExportsWhatIsShown(page) {
  await showTab(page, "Export");
  const shown = ((await page.locator("body").getAttribute("data-hips")) ?? "").split(",").map(Number);
  const { bytes } = await exportAs(page, "csv");
  assert.equal(column(bytes, "Hips.z").length, shown.length);
  column(bytes, "Hips.z").forEach((z, frame) => assertNear(z, shown[frame] ?? NaN, 1e-3));
  return bytes;
}

test("a shot is joined, trimmed, layered, steered and looped, and exports as shown, again after a restart", async (t) => {
  const { page, stop, start } = await fromNothing(t, ["wave.bvh", "jump.bvh", "walk.bvh"]);
  await watchResults(page);
  await showTab(page, "Shot");
  const [clips, length] = [page.getByRole("group", { name: "Clips" }), async () => (await clock(page)).duration];
  const names = async () => (await clips.locator(".bar.clip").allInnerTexts()).join();
  for (const name of ["jump", "walk"]) {
    const before = await names();
    await take(page, name).dragTo(clips, { targetPosition: { x: (await boxOf(clips)).width - 20, y: 45 } });
    await page.waitForFunction(
      (count) => document.querySelectorAll(".bar.clip").length > count,
      before.split(",").length,
    );
    await settled(page);
  }
  assert.equal(await names(), "walk.bvh,jump.bvh,walk.bvh");
  await dragBy(clips.getByRole("button", { name: /^Clip 2/ }), 400, 0, { x: 0.5, y: 0.8 });
  assert.equal(await names(), "walk.bvh,walk.bvh,jump.bvh");

  const whole = await length();
  await dragBy(page.getByTitle("Trim the start of clip 1"), 80, 0, { x: 0.5, y: 0.3 });
  const trimmed = await length();
  assert(trimmed < whole - 0.5, `${trimmed} of ${whole}`);
  const fade = page.getByRole("spinbutton", { name: "Lasts" });
  await dragBy(clips.getByRole("button", { name: "Join 2" }), -60, 0);
  assert((await length()) < trimmed - 0.4, "an earlier join shortens the shot");
  const short = Number(await fade.inputValue());
  await dragBy(page.getByTitle("Drag the start of join 2"), -30, 0);
  assert(Number(await fade.inputValue()) > short + 0.2);

  await choose(page, "Lay a clip over it", "wave.bvh");
  await choose(page, "Joints", "Right arm");
  await dragBy(page.getByRole("button", { name: /^Layer/ }), 70, 0);
  assert(Number(await page.getByRole("spinbutton", { name: "At" }).inputValue()) > 0.5);
  await page.getByRole("slider", { name: "Playhead" }).click({ position: { x: 200, y: 5 } });
  await screenshot(page, "shot");

  await page.keyboard.press("p");
  const floor = await boxOf(page.getByRole("group", { name: "The shot" }));
  for (const [across, down] of [
    [0, 0.2],
    [0.25, 0.4],
  ]) {
    await page.mouse.click(floor.middleX + (across ?? 0) * floor.height, floor.middleY + (down ?? 0) * floor.height);
    await settled(page);
  }
  await page.getByRole("button", { name: "Point 3 of the path" }).press("ArrowRight");
  await settled(page);
  await screenshot(page, "path");
  assert.equal(await page.getByRole("alert").count(), 0);
  const bent = await assertExportsWhatIsShown(page);
  assert((column(bent, "Hips.x").at(-1) ?? 0) > 2, "it goes where the path does");
  assert(Math.max(...column(bent, "RightHand.y").slice(30, 120)) > 1.4, "it waves");

  await stop();
  await start();
  await page.reload();
  assert((await assertExportsWhatIsShown(page)).equals(bent));

  await take(page, "walk").click();
  await showTab(page, "Shot");
  await page.getByRole("switch", { name: "Cut a loop" }).check();
  await settled(page);
  await page.getByRole("combobox", { name: "Length" }).selectOption({ index: 1 });
  await settled(page);
  const cycle = column(await assertExportsWhatIsShown(page), "LeftFoot.y");
  assertNear(cycle.at(-1) ?? NaN, cycle[0] ?? NaN, 1e-3);
  await page.getByRole("button", { name: "Undo" }).click();
  await page.getByRole("list", { name: "Outputs" }).waitFor({ state: "hidden" });
  assert((await exportAs(page, "mp4")).bytes.includes("ftyp"));
});

test("a set is named and exported, in a small window, and its project is renamed and opened again", async (t) => {
  const { page, stop, start } = await fromNothing(t, ["jump.bvh", "walk.bvh"]);
  await page.setViewportSize({ width: 800, height: 600 });
  await showTab(page, "Set");
  await page.getByRole("button", { name: "Start a set" }).press("Enter");
  await choose(page, "Add a clip", "jump.bvh");
  await page.getByRole("textbox", { name: "Name of jump.bvh" }).fill("Leap");
  await page.getByRole("radio", { name: "In place" }).check();
  await settled(page);
  const { name, bytes } = await downloadBy(page, "Export GLB");
  assert.equal(name, "set.glb");
  assert.match(bytes.toString("latin1"), /"name":"walk".*"name":"Leap"/s);
  assert.match((await downloadBy(page, "Export FBX")).bytes.toString("latin1"), /^Kaydara FBX.*Leap/s);
  for (const tab of ["Set", "Export", "Repair", "Edit", "Shot", "Capture", "Puppet"]) {
    await page.getByRole("tab", { name: tab }).click();
    if (!["Capture", "Puppet"].includes(tab)) await settled(page);
    await screenshot(page, `small-${tab}`);
    const cutOff = await page
      .locator(":is(.top, .footer, .stage) :is(button, select, .legend):visible")
      .evaluateAll((all) =>
        all
          .filter((each) => {
            const { x, y, width, height } = each.getBoundingClientRect();
            const isHidden = (/** @type {number} */ at) =>
              !each.contains(document.elementFromPoint(at, y + height / 2));
            return !each.matches(".handle, .fault, :disabled") && (isHidden(x + 6) || isHidden(x + width - 6));
          })
          .map((each) => each.ariaLabel ?? each.textContent),
      );
    assert.deepEqual(cutOff, [], tab);
  }

  const project = async (/** @type {string} */ from, /** @type {string} */ field, /** @type {string} */ to) => {
    await page.getByRole("button", { name: from, exact: true }).click();
    await page.getByRole("textbox", { name: field }).fill(to);
    await page.keyboard.press("Enter");
    await page.getByRole("banner").getByText(to).waitFor();
  };
  await showTab(page, "Repair");
  await project("posewright", "This project's name", "hero");
  await project("hero", "A new project's name", "other");
  await page.getByRole("button", { name: "Use the camera" }).waitFor();
  await stop();
  await start(["other.toml"]);
  await page.getByRole("button", { name: "other", exact: true }).click();
  await screenshot(page, "projects");
  await page.getByRole("list", { name: "Other projects" }).getByText("hero").click();
  await take(page, "set").click();
  await page.getByRole("tab", { name: "Set", selected: true }).waitFor();
  await settled(page);
  assert((await downloadBy(page, "Export GLB")).bytes.equals(bytes));
});

test("a fault leads to its remedy, and a step that fails is left out until it is removed", async (t) => {
  const { page } = await fromNothing(t, ["jumping-jacks.csv"]);
  await page.getByRole("switch", { name: "Repair this take" }).uncheck();
  await showTab(page, "Edit");
  const [faults, first] = [page.locator(".fault"), page.locator(".fault.pop").first()];
  const [count, label] = [await faults.count(), await first.getAttribute("title")];
  await first.press("Enter");
  assertNear((await clock(page)).time, Number(/at ([\d.]+) s/.exec(label ?? "")?.[1]), 0.04);
  await screenshot(page, "fault");
  await page.getByRole("button", { name: "Replace this stretch" }).click();
  await settled(page);
  assert((await faults.count()) < count / 2);

  await showTab(page, "Shot");
  await slide(page, "Turn", 90);
  await page.getByRole("alert").getByText("Steer is left out").waitFor();
  await page.getByRole("list", { name: "Takes" }).getByText("A step fails").waitFor();
  await screenshot(page, "failed-step");
  await page.getByRole("button", { name: "Remove it" }).click();
  await showTab(page, "Export");
  assert.match((await exportAs(page, "bvh")).bytes.toString(), /^HIERARCHY/);

  const cut = readFileSync(example("jumping-jacks.csv")).subarray(0, 30_000);
  await drop(page, {
    "a.bvh": "x",
    "b.csv": "",
    "c.glb": "glTF",
    "d.amc": "1\nroot 0 0 0 0 0 0\n",
    "e.c3d": "y",
    "cut.csv": cut,
  });
  const refused = page.getByRole("dialog", { name: "5 files could not be opened" });
  assert.match(await refused.innerText(), /a\.bvh.*b\.csv.*c\.glb.*d\.amc.*Choose its \.asf.*e\.c3d/s);
  assert.doesNotMatch(await refused.innerText(), /--/);
  await page.getByRole("status").getByText("cut.csv").waitFor();
  await screenshot(page, "bad-files");
});
