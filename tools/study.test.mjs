// The viewer study in Chromium. POSEWRIGHT_BIN names the binary, CHROMIUM the browser if it is not /usr/bin/chromium,
// and POSEWRIGHT_SHOTS a folder for screenshots, if any are wanted. Every answer here is simulated.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {import("node:test").TestContext} TestContext
 */

const { POSEWRIGHT_BIN, POSEWRIGHT_SHOTS, CHROMIUM = "/usr/bin/chromium", INIT_CWD = "." } = process.env;
assert(POSEWRIGHT_BIN, "set POSEWRIGHT_BIN to the posewright binary");
const binary = resolve(INIT_CWD, POSEWRIGHT_BIN);
const folder = mkdtempSync(join(tmpdir(), "posewright-study-"));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--enable-unsafe-swiftshader"] });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Makes a study of four stimuli.
 * @param {string} name
 * @param {string[]} flags
 */
function makeStudy(name, flags) {
  const example = (/** @type {string} */ file) => fileURLToPath(new URL(`../examples/${file}`, import.meta.url));
  const rows = ["adult", "child"].flatMap((type) => [
    `${type},1,walk-ahead,"${example("walk.bvh")}"`,
    `${type},1,jump-high,"${example("jump.bvh")}"`,
  ]);
  writeFileSync(join(folder, "clips.csv"), ["actor_type,actor,action,file", ...rows].join("\n"));
  execFileSync(binary, ["study", "new", "clips.csv", "-o", name, "-q", ...flags], { cwd: folder, stdio: "pipe" });
}

/**
 * @param {TestContext} t
 * @param {string} name
 */
async function serve(t, name, port = "0") {
  const words = ["study", "serve", name, "--simulated", "-q", "--port", port];
  const server = spawn(binary, words, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => void server.kill("SIGKILL"));
  const [url] = await once(createInterface(server.stdout), "line");
  const stop = (/** @type {NodeJS.Signals} */ signal) => (server.kill(signal), once(server, "exit"));
  return { url: String(url), stop };
}

/**
 * A page on which an exception, or a breach of the content security policy, fails the test.
 * @param {TestContext} t
 * @param {{width: number, height: number}} viewport
 */
async function openPage(t, viewport) {
  const context = await browser.newContext({ viewport });
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content.Security|INVALID_/.test(line.text()) && faults.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

const heading = (/** @type {Page} */ page, /** @type {string} */ name) => page.getByRole("heading", { name }).waitFor();

/**
 * @param {Page} page
 * @param {string} name
 */
async function screenshot(page, name) {
  if (POSEWRIGHT_SHOTS) await page.screenshot({ path: resolve(INIT_CWD, POSEWRIGHT_SHOTS, `${name}.png`), fullPage: true });
}

/**
 * Answers by keyboard alone, from the heading that has the focus.
 * @param {Page} page
 * @param {string} action
 */
async function answer(page, action) {
  for (const key of ["Tab", "Space", "Tab"]) await page.keyboard.press(key);
  await page.keyboard.insertText(action);
  for (const key of ["Tab", "ArrowRight", "Enter"]) await page.keyboard.press(key);
}

/**
 * Waits until the canvas has shown two different pictures of a figure.
 * @param {Page} page
 */
async function seeMotion(page) {
  const pictures = await page.locator("canvas").evaluate(async (/** @type {HTMLCanvasElement} */ canvas) => {
    const pen = new OffscreenCanvas(160, 160).getContext("2d", { willReadFrequently: true });
    const seen = new Set();
    for (let frame = 0; pen && seen.size < 2 && frame < 120; frame++) {
      await new Promise(requestAnimationFrame);
      pen.clearRect(0, 0, 160, 160);
      pen.drawImage(canvas, 0, 0, 160, 160);
      const { data } = pen.getImageData(0, 0, 160, 160);
      const bright = [...data.keys()].filter((at) => at % 4 === 0 && data[at] > 128);
      if (bright.length > 30 && bright.length < 5000) seen.add(bright.join());
    }
    return seen.size;
  });
  assert.equal(pictures, 2);
}

test("a participant goes through point lights by keyboard, past a reload, a kill and a second tab", async (t) => {
  makeStudy("points.db", ["--introduction", "<b>Taking part is voluntary.</b>"]);
  const first = await serve(t, "points.db");
  const page = await openPage(t, { width: 1200, height: 750 });
  await page.goto(`${first.url}?participant=simulated-1`);
  await page.getByText("<b>Taking part is voluntary.</b>").waitFor();
  await screenshot(page, "welcome");
  await page.getByRole("button", { name: "Start" }).press("Enter");
  await heading(page, "Motion 1 of 4");
  await seeMotion(page);
  await screenshot(page, "points");
  await page.getByRole("button", { name: "Save and continue" }).press("Enter");
  assert.equal(await page.evaluate(() => document.activeElement?.getAttribute("name")), "age");
  await page.getByRole("heading").focus();
  await answer(page, "simulated");
  await heading(page, "Motion 2 of 4");
  assert.equal(await page.locator(":checked").count(), 0);

  await page.reload();
  await heading(page, "Motion 2 of 4");
  await first.stop("SIGKILL");
  await answer(page, "simulated, while the server is down");
  await page.getByRole("alert").getByText("cannot be reached").waitFor();
  await screenshot(page, "offline");
  const second = await serve(t, "points.db", new URL(first.url).port);
  await heading(page, "Motion 3 of 4");

  const tab = await page.context().newPage();
  await tab.goto(second.url);
  await heading(tab, "Motion 3 of 4");
  await answer(tab, "simulated, in another tab");
  await heading(tab, "Motion 4 of 4");
  await tab.close();
  await answer(page, "simulated, too late");
  await heading(page, "Motion 4 of 4");
  await answer(page, "simulated");
  await heading(page, "Thank you");
  assert.match(await page.locator("#code").innerText(), /^[0-9A-F]{8}$/);
  await screenshot(page, "done");

  await page.goto(`${second.url}?participant=simulated-2`);
  await heading(page, "Who is moving?");
  assert.deepEqual(await second.stop("SIGINT"), [0, null]);
  assert.throws(() => makeStudy("points.db", []), /holds answers \(4\)/);
});

test("people who share a browser each keep their own label and place", async (t) => {
  makeStudy("shared.db", []);
  const { url } = await serve(t, "shared.db");
  const page = await openPage(t, { width: 1200, height: 750 });
  const takePart = async (/** @type {Page} */ tab, /** @type {number} */ answers) => {
    await tab.getByRole("button", { name: "Start", exact: true }).click();
    for (let position = 1; position <= answers; position++) {
      await heading(tab, `Motion ${position} of 4`);
      await answer(tab, "simulated");
    }
    await heading(tab, `Motion ${answers + 1} of 4`);
  };
  await page.goto(`${url}?participant=P01`);
  await takePart(page, 1);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Start as another participant" }).click();
  await heading(page, "Who is moving?");
  await page.reload();
  await takePart(page, 2);

  const tab = await page.context().newPage();
  await tab.goto(`${url}?participant=P%2002%3B%C3%A9`);
  await takePart(tab, 3);
  await page.reload();
  await heading(page, "Motion 3 of 4");
  await page.goto(`${url}?participant=P01`);
  await heading(page, "Motion 2 of 4");
  await answer(tab, "simulated");
  await heading(tab, "Thank you");

  execFileSync(binary, ["study", "analyze", "shared.db", "--csv", "shared", "-q"], { cwd: folder, stdio: "pipe" });
  const rows = readFileSync(join(folder, "shared/participants.csv"), "utf8").trim().split("\n").slice(1);
  const stored = rows.map((row) => row.split(",")).map((cells) => [cells[1]?.replaceAll('"', ""), cells[5]]);
  assert.deepEqual(stored, [["P01", "1"], ["", "2"], ["P 02;é", "4"]]);
});

test("the mannequin moves on a phone, with the actions in a list", async (t) => {
  makeStudy("wood.db", ["--look", "mannequin", "--list-actions"]);
  const page = await openPage(t, { width: 360, height: 740 });
  await page.goto((await serve(t, "wood.db")).url);
  await page.getByRole("button", { name: "Start" }).dblclick();
  await heading(page, "Motion 1 of 4");
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("radio", { name: "Adult" }).check();
  await page.getByLabel("What is the action being performed?").selectOption({ label: "jump high" });
  await page.getByRole("radio", { name: "7" }).check();
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await screenshot(page, "phone");
  await page.getByRole("button", { name: "Save and continue" }).click();
  await heading(page, "Motion 2 of 4");
  await seeMotion(page);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Start as another participant" }).click();
  await heading(page, "Who is moving?");
});
