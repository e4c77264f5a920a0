// What the tests of Capture and Puppet share. POSEWRIGHT_DATA names the folder whose `video/` is the camera.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch, openPage, serve } from "./harness.mjs";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {import("../src/api").Session} Session
 */

const { POSEWRIGHT_DATA, INIT_CWD = "." } = process.env;
const PATIENCE_MILLISECONDS = 180_000;
const scratch = mkdtempSync(join(tmpdir(), "posewright-camera-"));
after(() => rmSync(scratch, { recursive: true }));

/** @param {string} name */
export const shared = (name) => resolve(INIT_CWD, POSEWRIGHT_DATA ?? "", name);
export const needsData = {
  skip: !(POSEWRIGHT_DATA && existsSync(shared("video"))) && "needs the videos in POSEWRIGHT_DATA",
};

/**
 * Has ffmpeg make a file, and gives its path.
 * @param {string} name
 * @param {string[]} words
 * @param {Buffer} [input]
 */
export function film(name, words, input) {
  const path = join(scratch, name);
  execFileSync("ffmpeg", ["-v", "error", "-y", ...words, "-pix_fmt", "yuv420p", path], { input });
  return path;
}

/**
 * A browser whose camera plays a y4m over and over.
 * @param {string} path
 */
export function launchWithCamera(path) {
  const flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
  return launch([...flags, `--use-file-for-fake-video-capture=${path}`]);
}

/**
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").Browser} browser
 * @param {"capture" | "puppet"} tab
 * @param {RegExp} [expected]
 */
export async function openLive(t, browser, tab, expected) {
  const server = await serve(t);
  const page = await openPage(t, browser, new URL(`#${tab}`, server.url).href, expected);
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  return { page, ...server };
}

/**
 * Waits for a state, however long a loaded machine takes over it.
 * @param {string} what
 * @param {() => boolean | Promise<boolean>} holds
 */
export async function until(what, holds) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  while (!(await holds())) {
    assert(Date.now() < deadline, `gave up waiting until ${what}`);
    await setTimeout(100);
  }
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
}

/**
 * The recordings that the studio holds, each with its file.
 * @param {string} url
 */
export async function recordings(url) {
  /** @type {unknown} */
  const answer = await (await fetch(new URL("api/v1/session", url))).json();
  const documents = /** @type {Session} */ (answer).documents.filter(({ origin }) => origin === "recording");
  return documents.map((document) => ({ ...document, bytes: readFileSync(document.path) }));
}

/**
 * Counts what the page sends over its sockets from now on.
 * @param {Page} page
 */
export function watchFrames(page) {
  const seen = { frames: 0, recorded: 0, withHands: 0, videoSockets: 0, times: /** @type {Set<number>} */ (new Set()) };
  page.on("websocket", (socket) => {
    if (socket.url().endsWith("/video")) seen.videoSockets += 1;
    else socket.on("framesent", ({ payload }) => count(seen, payload));
  });
  return seen;
}

/**
 * @param {{frames: number, recorded: number, withHands: number, times?: Set<number>}} seen `recorded` is one past the
 * highest number, and `times` has those of the recorded frames.
 * @param {string | Buffer} message
 */
export function count(seen, message) {
  if (typeof message === "string") return;
  const number = message.readInt32LE(4);
  seen.frames += 1;
  seen.recorded = Math.max(seen.recorded, number + 1);
  if (number >= 0) seen.times?.add(message.readDoubleLE(8));
  if (number >= 0 && message.readUInt8(2) > 0) seen.withHands += 1;
}
