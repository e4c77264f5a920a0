// The main path in a stock Firefox, which Playwright cannot drive. FIREFOX names it, if it is not Debian's.

import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { example, serve } from "./harness.mjs";
import { until } from "./live.mjs";
import { column } from "./studio.mjs";

const { FIREFOX = "/usr/bin/firefox-esr", POSEWRIGHT_SHOTS } = process.env;

test("in Firefox, dropped takes are repaired, joined, trimmed and exported", async (t) => {
  const { url, folder } = await serve(t);
  const extraPrefsFirefox = {
    "ui.prefersReducedMotion": 1,
    "browser.download.folderList": 2,
    "browser.download.dir": folder,
  };
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: FIREFOX, extraPrefsFirefox });
  t.after(() => browser.close());
  const page = await browser.newPage();
  /** @type {unknown[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.setViewport({ width: 1200, height: 720 });
  await page.goto(url);
  const settled = () => page.waitForSelector('.views[aria-busy="false"] > .cover[hidden]');
  const seconds = () => page.$eval(".ruler", (ruler) => Number(ruler.ariaValueMax));

  await page.waitForSelector(".welcome");
  const files = ["jumping-jacks.csv", "walk.bvh"].map((name) => ({ name, text: readFileSync(example(name), "utf8") }));
  await page.evaluate((list) => {
    const dataTransfer = new DataTransfer();
    for (const { name, text } of list) dataTransfer.items.add(new File([text], name));
    dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
  }, files);
  await settled();
  await page.click("#tab-shot");
  await page.select('[aria-label="Add a clip"]', "jumping-jacks");
  await page.waitForSelector(".bar.join");
  await settled();

  const [whole, edge] = [await seconds(), await (await page.$(".bar.clip .edge.start"))?.boundingBox()];
  assert(edge);
  await page.mouse.move(edge.x + 3, edge.y + 5);
  await page.mouse.down();
  await page.mouse.move(edge.x + 90, edge.y + 5, { steps: 3 });
  await page.mouse.up();
  await until("the shot is shorter", async () => (await seconds()) < whole - 0.8);
  await settled();
  if (POSEWRIGHT_SHOTS) await page.screenshot({ path: join(POSEWRIGHT_SHOTS, "firefox.png") });

  const shown = await seconds();
  await page.click("#tab-export");
  await page.locator("input[value=csv]").click();
  await page.locator(".sidebar .primary").click();
  const file = join(folder, "shot.csv");
  await until("it is downloaded", () => existsSync(file) && statSync(file).size > 0);
  assert(Math.abs((column(readFileSync(file), "time").at(-1) ?? NaN) - shown) < 0.002);
  assert.deepEqual(errors, []);
});
