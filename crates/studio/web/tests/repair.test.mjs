import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, screenshot } from "./harness.mjs";
import {
  assertNear,
  boxOf,
  clock,
  column,
  dragBy,
  exportAs,
  openStudio,
  pixelsOf,
  settled,
  showTab,
} from "./studio.mjs";

const browser = await launch();

test("the example take is shown repaired, and marks and a trim change it and outlive a reload", async (t) => {
  const { page } = await openStudio(t, browser);
  const map = page.getByRole("img", { name: "Confidence of each joint over time" });
  const marks = page.getByRole("list", { name: "Marks" }).getByRole("listitem");
  const replaced = async () => parseFloat(await page.locator(".figures div", { hasText: "replaced" }).innerText());
  await page.getByRole("list", { name: "Takes" }).getByText("Example").waitFor();
  assert((await pixelsOf(page.getByRole("group", { name: "Before" }), "blue")) > 500);
  assert((await pixelsOf(page.getByRole("group", { name: "After" }), "wood")) > 2000);
  assert((await pixelsOf(map, "red")) > 50);
  const atFirst = await replaced();
  const { duration } = await clock(page);
  await screenshot(page, "repair");

  const { width, height } = await boxOf(map);
  await dragBy(map, 0.2 * width, 0.15 * height, { x: 0.1, y: 0.21 });
  assertNear(Number(await page.getByRole("spinbutton", { name: "To" }).inputValue()), 0.3 * duration, 0.05);
  await page.keyboard.press("b");
  await settled(page);
  assert.match(await marks.innerText(), /Left arm, bad/);
  assert((await replaced()) > atFirst, "what is marked bad is replaced");
  assert((await pixelsOf(page.getByRole("group", { name: "Before" }), "red")) > 50);
  await screenshot(page, "repair-marked");

  await page.getByRole("combobox", { name: "Joints" }).selectOption({ label: "All joints" });
  await page.getByRole("button", { name: "Good", exact: true }).click();
  await settled(page);
  assert.match(await marks.innerText(), /All joints, good/);
  assert.equal(await replaced(), 0);
  for (const [name, time] of [
    ["To", "1"],
    ["From", "2.5"],
    ["To", "3"],
  ]) {
    await page.getByRole("spinbutton", { name }).fill(time ?? "");
    await page.keyboard.press("Tab");
  }
  await page.getByRole("button", { name: "Bad", exact: true }).click();
  await settled(page);
  assert.match((await marks.allInnerTexts()).join(), /bad\s+2.50–3.00 s.*good\s+0.00–2.50 s.*good\s+3.00–/s);
  assert((await replaced()) > 0, "the newer mark wins");
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await settled(page);

  await dragBy(page.getByTitle("Drag to trim the start"), 0.25 * width, 0);
  await page.getByRole("spinbutton", { name: "End" }).fill((0.75 * duration).toFixed(2));
  await page.keyboard.press("Enter");
  await settled(page);
  await page.reload();
  await settled(page);
  assert.match(await marks.innerText(), /Left arm, bad/);
  assertNear((await clock(page)).time, 0.25 * duration, 0.1);

  await showTab(page, "Export");
  assertNear(column((await exportAs(page, "csv")).bytes, "time").at(-1) ?? NaN, duration / 2, 0.1);
});
