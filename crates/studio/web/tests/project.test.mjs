// The project: restarts, other tabs, an editor, and closing.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drop, example, launch, openPage, screenshot } from "./harness.mjs";
import { exportAs, openStudio, settled, showTab, slide } from "./studio.mjs";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
const expected = /Failed to load resource/;

/** @type {(page: Page, slider: string, value: number) => Promise<unknown>} */
const shows = (page, slider, value) =>
  page.waitForFunction(
    ({ slider, value }) => {
      const input = document.querySelector(`[aria-label="${slider}"]`);
      return input instanceof HTMLInputElement && input.valueAsNumber === value;
    },
    { slider, value },
  );

test("edits outlive a kill, and a tab that is left open exports its own take or none", async (t) => {
  const { page, folder, stop, start } = await openStudio(t, browser, { tab: "edit", expected });
  await drop(page, { "take.bvh": readFileSync(example("walk.bvh")) });
  await page.getByRole("group", { name: "Edited motion" }).getByText("take.bvh").waitFor();
  await slide(page, "Age", 6);
  await showTab(page, "Export");
  const before = await exportAs(page, "bvh");

  await stop();
  await page.getByText("The studio is not answering").waitFor();
  await start();
  await page.getByText("The studio is not answering").waitFor({ state: "hidden" });
  assert.deepEqual(await exportAs(page, "bvh"), before);

  // The page hears nothing of another project, whose take has the same name, until it exports.
  await page.route(/session/, (route) => route.fulfill({ json: null }));
  await stop();
  writeFileSync(join(folder, "take.bvh"), readFileSync(example("wave.bvh")));
  await start(["other.toml", "take.bvh"]);
  await page.getByRole("button", { name: /^Export / }).click();
  await page.getByRole("alert").getByText("it was not exported").waitFor();
  assert.doesNotMatch(readFileSync(join(folder, "other.toml"), "utf8"), /step|output/);
});

test("two tabs and an editor see each other's edits, and erase none", async (t) => {
  const { page, url, folder } = await openStudio(t, browser, { tab: "edit", files: [example("wave.bvh")], expected });
  const other = await openPage(t, browser, `${url}#edit`, expected);
  await settled(other);
  await other.context().setOffline(true);
  await slide(page, "Age", 7);
  await other.getByRole("slider", { name: "0.5 to 1 Hz" }).fill("1.5");
  await other.context().setOffline(false);
  await shows(page, "0.5 to 1 Hz", 1.5);
  await showTab(other, "Repair");
  await showTab(other, "Edit");
  await shows(other, "Age", 7);

  const path = join(folder, "posewright.toml");
  const mirror = 'age = 8 # Older.\n\n[[clip.step]]\ndo = "mirror"';
  writeFileSync(path, readFileSync(path, "utf8").replace("age = 7.0", mirror));
  await page.getByRole("list", { name: "Other steps" }).getByText("Mirror").waitFor();
  await slide(page, "Age", 9);
  assert.match(readFileSync(path, "utf8"), /1\.5[^]*age = 9.0 # Older.\n\n\[\[clip.step]]\ndo = "mirror"/);
  await screenshot(page, "other-steps");
});

test("closing a take is undone, with its edits, at once or after a reload", async (t) => {
  const { page } = await openStudio(t, browser, { tab: "edit", files: [example("walk.bvh"), example("wave.bvh")] });
  await slide(page, "Age", 7);
  const close = async () => {
    await page.getByRole("button", { name: "Close wave.bvh" }).click();
    await shows(page, "Age", 21);
  };
  await close();
  await page.keyboard.press("Control+z");
  await shows(page, "Age", 7);
  await close();
  await page.reload();
  await page.getByText("Closed takes").click();
  await settled(page);
  await screenshot(page, "closed");
  await page.getByRole("list", { name: "Closed" }).getByText("wave.bvh").click();
  await shows(page, "Age", 7);
});
