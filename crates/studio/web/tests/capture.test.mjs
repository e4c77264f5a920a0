import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { drop, launch, openPage, screenshot, serve } from "./harness.mjs";
import {
  count,
  film,
  launchWithCamera,
  needsData,
  openLive,
  press,
  recordings,
  shared,
  until,
  watchFrames,
} from "./live.mjs";
import { assertNear, pixelsOf, settled } from "./studio.mjs";

/** The performer stands with his arms spread. */
const performer = ["-ss", "5.3", "-i", shared("video/bodypose3d_sit_stand.mp4")];
const browser = needsData.skip
  ? null
  : await launchWithCamera(film("body.y4m", [...performer, "-t", "0.6", "-s", "540x540"]));
const cautious = await launch(["--use-fake-device-for-media-stream=device-count=2", "--deny-permission-prompts"]);

test("a performer is followed in four views, sent as VMC and recorded with fingers", needsData, async (t) => {
  assert(browser);
  const { page, url } = await openLive(t, browser, "capture");
  const seen = watchFrames(page);
  await page.reload();
  /** @type {(name: string, colour: "blue" | "wood") => Promise<number>} */
  const pixels = (name, colour) => pixelsOf(page.getByRole("group", { name }), colour);
  await until("the avatar stands", async () => (await pixels("Avatar", "wood")) > 200);
  await screenshot(page, "capture-off");
  const receiver = createSocket("udp4").bind(0, "127.0.0.1");
  t.after(() => receiver.close());
  await once(receiver, "listening");
  let heard = "";
  receiver.on("message", (bytes) => (heard += bytes.toString("latin1")));
  await page.getByLabel("VMC receiver").fill(`127.0.0.1:${receiver.address().port}`);
  await page.getByRole("switch", { name: "Send VMC" }).check();
  await page.getByRole("switch", { name: "Fingers and face" }).check();
  await page.getByRole("switch", { name: "Larger model" }).uncheck();
  await page.getByLabel("Trim the end").selectOption("1");

  await press(page, "Start the camera");
  await page.getByText("frames a second").waitFor();
  await page.keyboard.press("r");
  await page.getByRole("button", { name: "Stop", exact: true }).waitFor();
  await until("hands are recorded for two seconds", async () => {
    return seen.withHands >= 3 && !/^0:0[0-2]$/.test(await page.getByLabel("Recorded").innerText());
  });
  await screenshot(page, "capture-recording");
  await until("the raw skeleton is drawn", async () => (await pixels("Raw", "blue")) > 50);
  await until("the repaired one is drawn", async () => (await pixels("Repaired", "blue")) > 200);
  await until("VMC has come", () => heard.includes("/VMC/Ext/Bone/Pos") && heard.includes("LeftIndexDistal"));
  assert.equal(await page.locator(".monitor.mirrored").count(), 1);
  await page.keyboard.press("r");
  await page.getByRole("button", { name: "Review the take" }).waitFor();
  await press(page, "Stop the camera");

  const [take] = await recordings(url);
  assert(take);
  assert.equal(take.frames, seen.recorded);
  assertNear(take.steps.find((step) => step.do === "trim")?.end ?? NaN, take.seconds - 1, 0.01);
  assert.match(take.bytes.toString(), /IndexDistal/);
  // The mirror is for the performer's eyes: in the take, the left arm is on the left.
  const [left = NaN, right = NaN] = ["Left", "Right"].map((side) => {
    const found = take.bytes.toString().matchAll(new RegExp(`"${side}UpperArm":\\{[^}]*"x":([^,}]+)`, "g"));
    return Math.max(...Array.from(found, ([, x]) => Number(x)));
  });
  assert.match(take.bytes.toString(), /"jawOpen"/);
  assert(left > right + 0.15);
  await press(page, "Review the take");
  await settled(page);
  assert.equal(await page.title(), `${take.name} · Posewright Studio`);
  assert.equal(take.steps[0]?.do, "repair");
  await screenshot(page, "capture-reviewed");
});

test("a dropped connection and then a reload lose no frame", needsData, async (t) => {
  assert(browser);
  const { page, url } = await openLive(t, browser, "capture");
  const seen = { frames: 0, recorded: 0, withHands: 0 };
  /** @type {{cut: boolean, sever: () => Promise<void>}} */
  let line = { cut: false, sever: () => Promise.resolve() };
  await page.routeWebSocket(/live\/capture/, (socket) => {
    const server = socket.connectToServer();
    line = { cut: false, sever: () => socket.close() };
    socket.onMessage((message) => {
      count(seen, message);
      if (!line.cut) server.send(message);
    });
  });
  /** Frames go out, and never arrive. */
  const swallow = async () => {
    const before = seen.recorded;
    await until("more frames are recorded", () => seen.recorded > before + 2);
    line.cut = true;
    const delivered = seen.recorded;
    await until("a frame is swallowed", () => seen.recorded > delivered);
  };
  await page.reload();
  await page.getByRole("switch", { name: "Larger model" }).uncheck();
  await page.getByLabel("Countdown").and(page.getByRole("combobox")).selectOption("0");
  await press(page, "Start the camera");
  await press(page, "Record");
  await swallow();
  await line.sever();
  await swallow();
  await page.reload();
  await page.getByText("The page closed during a recording, which was saved").waitFor();

  const [take, ...others] = await recordings(url);
  assert(take && others.length === 0);
  assert.equal(take.frames, seen.recorded);
  assert.deepEqual(readdirSync(dirname(take.path)), [take.name]);
  assert.equal(await page.getByRole("switch", { name: "Larger model" }).isChecked(), false);
});

test("videos wait their turn, and each that fails says why", needsData, async (t) => {
  const { page } = await openLive(t, cautious, "capture");
  const seen = watchFrames(page);
  const short = [...performer, "-s", "360x360", "-frames:v"];
  const videos = {
    "notes.mp4": "not a video at all",
    "<b>phone.mp4": readFileSync(film("a.mp4", [...short, "7", "-r", "24000/1001", "-c:v", "libx264"])),
    "old.avi": readFileSync(film("b.avi", [...short, "6", "-c:v", "mpeg4", "-q:v", "3"])),
    "wall.mp4": readFileSync(film("c.mp4", ["-f", "lavfi", "-i", "color=gray:s=160x120", "-frames:v", "2"])),
    "cut.mp4": readFileSync(shared("video/bodypose3d_sit_stand.mp4")).subarray(0, 20_000),
  };
  await drop(page, videos);
  const items = page.getByRole("list", { name: "Videos" }).getByRole("listitem");
  await page.locator(".queue .done").first().waitFor();
  await screenshot(page, "capture-videos");
  await items.last().and(page.locator(".failed")).waitFor();
  await screenshot(page, "capture-videos-done");
  const outcomes = [/This is not a video/, /^<b>phone.mp4\s+7 frames/, /6 frames/, /Nobody was found/, /cut short/];
  for (const [index, outcome] of outcomes.entries()) assert.match(await items.nth(index).innerText(), outcome);
  assert.equal(seen.videoSockets, 5);
  await press(page, "Keep them apart");
  const takes = page.getByRole("list", { name: "Takes" }).getByRole("listitem");
  assert.match((await takes.allInnerTexts()).join(), /^<b>phone.mp4.*0.3 s,old.avi[^,]*$/s);
});

test("from nothing, a video and an avatar become a take that plays beside its video", needsData, async (t) => {
  const page = await openPage(t, cautious, (await serve(t)).url);
  const video = film("d.mp4", [...performer, "-s", "360x360", "-frames:v", "12", "-c:v", "libx264"]);
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Choose a video" }).press("Enter"),
  ]);
  await chooser.setFiles([video, shared("characters/vrm1-debug-robot.vrm")]);
  await page.getByRole("tab", { name: "Repair", selected: true }).waitFor();
  await page.getByRole("list", { name: "Takes" }).getByText("d.mp4").waitFor();
  await settled(page);
  await page.getByRole("list", { name: "Characters" }).locator("[aria-current]").getByText("VRM avatar").waitFor();
  await page.keyboard.press("End");
  await page.waitForFunction(() =>
    [...document.querySelectorAll("video")].some(({ currentTime }) => currentTime > 0.4),
  );
  await screenshot(page, "video");
});

test("two phones' videos that are dropped together are made one take", needsData, async (t) => {
  const { page } = await openLive(t, cautious, "capture");
  const videos = ["a", "b"].map((name) => [`${name}.mov`, readFileSync(shared(`footage/phones-walk.${name}.mov`))]);
  await page.getByRole("switch", { name: "Larger model" }).uncheck();
  await drop(page, Object.fromEntries(/** @type {[string, Buffer][]} */ (videos)));
  await press(page, "Make one take");
  await page.getByRole("list", { name: "Other views" }).getByText(/px off/).waitFor();
  await settled(page);
  assert.equal(await page.getByRole("list", { name: "Takes" }).getByRole("listitem").count(), 1);
  await screenshot(page, "views");
});

test("a refused camera and an empty room each get a plain message", async (t) => {
  const { page, url } = await openLive(t, cautious, "capture");
  await page.getByLabel("VMC receiver").fill("my avatar");
  await page.getByRole("switch", { name: "Send VMC" }).click();
  await page.getByText("VMC is not being sent").waitFor();
  await page.getByRole("switch", { name: "Send VMC" }).uncheck();
  await press(page, "Start the camera");
  await page.getByText("The camera is blocked").waitFor();
  assert(await page.getByRole("button", { name: "Record", exact: true }).isDisabled());
  await screenshot(page, "capture-refused");

  await page.context().grantPermissions(["camera"]);
  await press(page, "Try again");
  await page.getByText("Nobody is in view").waitFor();
  const cameras = page.getByRole("combobox", { name: "Camera" });
  const [second] = await cameras.selectOption({ index: 1 });
  await page.getByText("Nobody is in view").waitFor();
  assert.equal(await cameras.inputValue(), second);
  await page.getByLabel("Countdown").and(page.getByRole("combobox")).selectOption("10");
  await press(page, "Record");
  await page.getByRole("timer", { name: "Countdown" }).waitFor();
  await screenshot(page, "capture-countdown");
  await page
    .getByRole("button", { name: "Stop", exact: true })
    .or(page.getByRole("button", { name: "Cancel" }))
    .click();
  await page.getByLabel("Countdown").and(page.getByRole("combobox")).selectOption("0");
  await page.getByLabel("Stop after").selectOption("5");
  await press(page, "Record");
  await page.getByText("Nobody was found, so there is no take").waitFor();
  assert.deepEqual(await recordings(url), []);
});
