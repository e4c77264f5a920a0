// What the tests of Repair, Edit and Export share.

import assert from "node:assert/strict";
import { downloadBy, openPage, serve } from "./harness.mjs";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Waits until the page shows the server's answer to the latest change.
 * @param {Page} page
 */
export async function settled(page) {
  await page.locator('.views[aria-busy="false"] > .cover[hidden]').waitFor({ state: "attached" });
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
}

/**
 * A studio of its own, open on a tab. With no files it shows the example.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").Browser} browser
 * @param {{tab?: string, files?: string[], expected?: RegExp}} options
 */
export async function openStudio(t, browser, { tab = "", files = [], expected } = {}) {
  const server = await serve(t, files);
  const page = await openPage(t, browser, new URL(`#${tab}`, server.url).href, expected);
  if (files.length === 0) await page.getByRole("button", { name: "Try an example" }).click();
  await settled(page);
  return { page, ...server };
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function showTab(page, name) {
  await page.getByRole("tab", { name }).click();
  await settled(page);
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {number} value
 */
export async function slide(page, name, value) {
  await page.getByRole("slider", { name }).fill(String(value));
  await settled(page);
}

/** @param {import("playwright-core").Locator} locator */
export async function boxOf(locator) {
  const box = await locator.boundingBox();
  assert(box, "the element is not shown");
  return { ...box, middleX: box.x + box.width / 2, middleY: box.y + box.height / 2 };
}

/**
 * Drags by pixels, from the middle of an element or from shares of its width and height.
 * @param {import("playwright-core").Locator} locator
 * @param {number} across
 * @param {number} down
 */
export async function dragBy(locator, across, down, from = { x: 0.5, y: 0.5 }) {
  const { mouse } = locator.page();
  const box = await boxOf(locator);
  const [x, y] = [box.x + from.x * box.width, box.y + from.y * box.height];
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + across, y + down, { steps: 2 });
  await mouse.up();
  await settled(locator.page());
}

/** @param {Page} page */
export async function clock(page) {
  const [time = NaN, duration = NaN, frame = NaN] = (
    (await page.locator(".clock").innerText()).match(/[\d.]+/g) ?? []
  ).map(Number);
  return { time, duration, frame };
}

/**
 * @param {Page} page
 * @param {string} extension
 */
export async function exportAs(page, extension) {
  await page.locator(`input[name=format][value=${extension}]`).check();
  return downloadBy(page, /^Export /);
}

/**
 * A column of a points CSV.
 * @param {Buffer} csv
 * @param {string} name
 */
export function column(csv, name) {
  const [header = [], ...rows] = csv
    .toString()
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  assert(header.includes(name), `there is no column ${name}`);
  return rows.map((row) => Number(row[header.indexOf(name)]));
}

/**
 * How many CSS pixels of an element are near a colour, as the user sees them.
 * @param {import("playwright-core").Locator} locator
 * @param {"blue" | "red" | "yellow" | "wood"} colour
 */
export async function pixelsOf(locator, colour) {
  const png = (await locator.page().screenshot({ clip: await boxOf(locator) })).toString("base64");
  return locator.page().evaluate(
    async ({ png, colour }) => {
      const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
      context?.drawImage(image, 0, 0);
      const data = context?.getImageData(0, 0, image.width, image.height).data ?? [];
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        const [r = 0, g = 0, b = 0] = [data[at], data[at + 1], data[at + 2]];
        const tests = { blue: b > r + 60, red: r > g + 90, yellow: g > b + 90, wood: r > b + 35 && g > b + 15 };
        count += Number(tests[colour]);
      }
      return count / devicePixelRatio ** 2;
    },
    { png, colour },
  );
}

/**
 * @param {number} actual
 * @param {number} expected
 * @param {number} tolerance
 */
export function assertNear(actual, expected, tolerance) {
  assert(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}
