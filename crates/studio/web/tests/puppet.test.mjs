import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drop, launch, screenshot } from "./harness.mjs";
import { film, launchWithCamera, needsData, openLive, press, recordings, shared, until, watchFrames } from "./live.mjs";
import { assertNear, boxOf } from "./studio.mjs";

/** @typedef {import("playwright-core").Page} Page */

const [WIDTH, HEIGHT, FRAMES] = [320, 240, 24];
/** Tape in other colours than the usual three, on a right hand's calibration lines. */
const TIPS = [
  { degrees: -40, colour: [225, 210, 30] },
  { degrees: -90, colour: [30, 190, 210] },
  { degrees: -110, colour: [235, 50, 160] },
].map(({ degrees, colour }) => {
  const radians = (degrees * Math.PI) / 180;
  /** @type {(length: number) => [number, number]} */
  const at = (length) => [WIDTH / 2 + length * Math.cos(radians), 0.75 * HEIGHT + length * Math.sin(radians)];
  return { colour, at };
});
/** Pixels. A finger's length changes by less than its marker's radius, so that a click always hits it. */
const [LENGTH, BEND, RADIUS] = [115, 7, 12];

function markedHand() {
  const pixels = Buffer.alloc(FRAMES * HEIGHT * WIDTH * 3, 70);
  for (let frame = 0; frame < FRAMES; frame++) {
    for (const [finger, { colour, at }] of TIPS.entries()) {
      const [x, y] = at(LENGTH + BEND * Math.sin((2 * Math.PI * frame) / FRAMES + finger));
      for (let pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const inside = Math.hypot((pixel % WIDTH) - x, Math.floor(pixel / WIDTH) - y) < RADIUS;
        if (inside) pixels.set(colour, 3 * (frame * WIDTH * HEIGHT + pixel));
      }
    }
  }
  return film(
    "markers.y4m",
    ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", `${WIDTH}x${HEIGHT}`, "-r", "10", "-i", "-"],
    pixels,
  );
}

const hand = [
  "-ss",
  "5.6",
  "-t",
  "2",
  "-i",
  shared("video/handpose3d_cam0_test.mp4"),
  "-r",
  "10",
  "-vf",
  "crop=440:440:280:0",
];
const marked = await launchWithCamera(markedHand());
const bare = needsData.skip ? null : await launchWithCamera(film("hand.y4m", hand));

/**
 * Waits until a meter has covered this much of its range.
 * @param {Page} page
 * @param {string} name
 * @param {number} span
 */
async function moved(page, name, span) {
  /** @type {number[]} */
  const values = [];
  await until(`the ${name} meter moves`, async () => {
    const value = Number(await page.getByRole("meter", { name, exact: true }).getAttribute("aria-valuenow"));
    if (value !== 0) values.push(value);
    return Math.max(...values) - Math.min(...values) > span;
  });
}

/**
 * Records until the index finger has moved, and gives the take.
 * @param {Page} page
 * @param {string} url
 * @param {{recorded: number}} seen
 */
async function perform(page, url, seen) {
  await page.getByRole("combobox", { name: "Countdown" }).selectOption("0");
  await press(page, "Record");
  await until("frames are recorded", () => seen.recorded > 5);
  await moved(page, "index", 0.1);
  await page.keyboard.press("r");
  await page.getByRole("button", { name: "Review the take" }).waitFor();
  const [take] = await recordings(url);
  assert(take?.points === false && take.frames > 5);
  return take;
}

test("markers are picked, calibrated on the lines, and recorded on the squid", async (t) => {
  const { page, url } = await openLive(t, marked, "puppet");
  const seen = watchFrames(page);
  await page.reload();
  await page.getByRole("radio", { name: "Markers" }).check();
  await screenshot(page, "puppet-off");
  await press(page, "Start the camera");
  await page.getByText("Show all three markers").waitFor();
  await screenshot(page, "puppet-lines");

  await press(page, "Pick from the picture");
  const box = await boxOf(page.getByRole("group", { name: "Hand" }));
  const scale = Math.min(box.width / WIDTH, box.height / HEIGHT);
  for (const [finger, { at }] of TIPS.entries()) {
    await page.getByText(`Click the marker on your ${["thumb", "index", "middle"][finger] ?? ""}`).waitFor();
    const [x, y] = at(LENGTH);
    // The picture is mirrored.
    await page.mouse.click(box.middleX - scale * (x - WIDTH / 2), box.middleY + scale * (y - HEIGHT / 2));
  }
  await moved(page, "thumb", 0.1);
  await screenshot(page, "puppet-robot");
  await page.getByRole("combobox", { name: "Character" }).selectOption("squid");
  await page.getByRole("group", { name: "Puppet" }).getByText("Squid").waitFor();
  const take = await perform(page, url, seen);
  await screenshot(page, "puppet-squid");
  assert.equal(take.name, "puppet.glb");
  assert.match(take.bytes.toString("latin1"), /mantle/i);
});

test("a performance goes on through a kill, Ctrl-C and a reload, and is one take", async (t) => {
  const { page, url, stop, start } = await openLive(t, marked, "puppet", /Failed to load resource|WebSocket/);
  const [thumb, index, middle] = TIPS.map(({ colour }) => `#${Buffer.from(colour).toString("hex")}`);
  await page.evaluate(
    (text) => localStorage.setItem("posewright.markers.1", text),
    JSON.stringify({ thumb, index, middle }),
  );
  const seen = watchFrames(page);
  await page.reload();
  await page.getByRole("radio", { name: "Markers" }).check();
  await page.getByRole("combobox", { name: "Countdown" }).selectOption("0");
  await press(page, "Start the camera");
  await moved(page, "thumb", 0.1);
  await press(page, "Record");
  for (const signal of /** @type {const} */ (["SIGKILL", "SIGINT"])) {
    const before = seen.recorded;
    await until("more frames are recorded", () => seen.recorded > before + 8);
    await stop(signal);
    await page.getByText("The recording is being kept").waitFor();
    const clock = await page.getByLabel("Recorded").innerText();
    await until("it goes on", async () => (await page.getByLabel("Recorded").innerText()) !== clock);
    if (signal === "SIGINT") await page.goto("about:blank");
    await start();
  }
  const sent = seen.recorded;
  await page.goto(url);
  await page.getByText("The page closed during a recording, which was saved as puppet.glb").waitFor();

  const [take, ...others] = await recordings(url);
  assert(take && others.length === 0);
  assert(seen.recorded > sent && seen.times.size === seen.recorded, "every frame is sent, the last after the reload");
  assertNear(take.seconds, Math.max(...seen.times) - Math.min(...seen.times), 1 / 30);
});

test("a bare hand drives the user's model, whose proposed rig can be changed", needsData, async (t) => {
  assert(bare);
  const { page, url } = await openLive(t, bare, "puppet");
  const seen = watchFrames(page);
  await page.reload();
  await drop(page, { "Fox.glb": readFileSync(shared("characters/Fox.glb")) });
  await page.getByRole("group", { name: "Puppet" }).getByText("Fox.glb").waitFor();

  await press(page, "Edit the rig");
  const text = page.getByRole("textbox", { name: "Rig" });
  const proposed = await text.inputValue();
  assert.match(proposed, /character = "Fox.glb"/);
  await text.fill(proposed.replace('"index"', '"indx"'));
  await press(page, "Apply");
  await page.getByRole("dialog").getByText("`indx`").waitFor();
  await screenshot(page, "puppet-rig");
  await text.fill(proposed.replace('"thumb"', '"second.thumb"'));
  await press(page, "Apply");
  await page.getByRole("meter", { name: "second.thumb" }).waitFor();

  await press(page, "Start the camera");
  await moved(page, "spread", 0.1);
  const take = await perform(page, url, seen);
  await screenshot(page, "puppet-fox");
  assert.match(take.bytes.toString("latin1"), /b_Tail01/);
});

test("a hand in a dropped video drives the puppet", async (t) => {
  const { page, url } = await openLive(t, await launch(), "puppet");
  const boxes = [
    ["red", 110, 130],
    ["green", 155, 80],
    ["blue", 190, 80],
  ].map(([colour, x, y]) => `drawbox=${x}:${y}:14:14:${colour}:fill`);
  const video = film("tape.mp4", ["-f", "lavfi", "-i", `color=0xc8a087:320x240:20:1.5,${boxes.join()}`]);
  await page.getByRole("radio", { name: "Markers" }).check();
  await drop(page, { "tape.mp4": readFileSync(video) });
  await page.locator(".queue .done").waitFor();
  assert.deepEqual(
    (await recordings(url)).map(({ name }) => name),
    ["tape.glb"],
  );
  assert.equal(await page.getByRole("tab", { name: "Puppet", selected: true }).count(), 1);
});

test("a studio that stalls leaves no hole in a recording", async (t) => {
  const { page, stop } = await openLive(t, await launchWithCamera(markedHand()), "puppet");
  const seen = watchFrames(page);
  await page.reload();
  await page.getByRole("radio", { name: "Markers" }).check();
  await page.getByLabel("Countdown").and(page.getByRole("combobox")).selectOption("0");
  await press(page, "Start the camera");
  await press(page, "Record");
  await until("frames are recorded", () => seen.recorded > 3);
  void stop("SIGSTOP");
  const before = seen.recorded;
  await until("frames are recorded in the stall", () => seen.recorded > before + 20);
  void stop("SIGCONT");
});
