// Runs the studio in Chromium. POSEWRIGHT_BIN names the binary, CHROMIUM the browser if it is not /usr/bin/chromium,
// and POSEWRIGHT_SHOTS a folder for screenshots, if any are wanted. POSEWRIGHT_PAGE_DIR passes on to the binary.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {import("playwright-core").Browser} Browser
 * @typedef {import("node:test").TestContext} TestContext
 */

const {
  POSEWRIGHT_BIN,
  POSEWRIGHT_SHOTS,
  POSEWRIGHT_PAGE_DIR,
  CHROMIUM = "/usr/bin/chromium",
  INIT_CWD = ".",
} = process.env;
assert(POSEWRIGHT_BIN, "set POSEWRIGHT_BIN to the posewright binary");
export const binary = resolve(INIT_CWD, POSEWRIGHT_BIN);

/** @param {string} name */
export const example = (name) => resolve(import.meta.dirname, "../../../../examples", name);

/**
 * A browser that lasts until the file's tests end.
 * @param {string[]} flags
 */
export async function launch(flags = []) {
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--enable-unsafe-swiftshader", ...flags] });
  after(() => browser.close());
  return browser;
}

/**
 * The pages of each test. They close before its server stops, or one that is still loading would log an error.
 * @type {WeakMap<TestContext, import("playwright-core").BrowserContext[]>}
 */
const opened = new WeakMap();

/**
 * Runs `posewright studio` in a folder of its own, which is also its home, until the test ends. After `stop`, `start`
 * runs it again there, on the same port.
 * @param {TestContext} t
 * @param {string[]} words
 */
export async function serve(t, words = []) {
  const folder = mkdtempSync(join(tmpdir(), "posewright-studio-"));
  const page = POSEWRIGHT_PAGE_DIR && { POSEWRIGHT_PAGE_DIR: resolve(INIT_CWD, POSEWRIGHT_PAGE_DIR) };
  const env = { ...process.env, ...page, HOME: folder, XDG_DATA_HOME: folder };
  /** @type {(signal: NodeJS.Signals) => Promise<unknown>} */
  let end = () => Promise.resolve();
  let port = "0";
  const stop = (/** @type {NodeJS.Signals} */ signal = "SIGKILL") => end(signal);
  const start = async (/** @type {string[]} */ files = []) => {
    const flags = ["studio", "--no-open", "--port", port, ...files];
    const server = spawn(binary, flags, { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"] });
    let complaints = "";
    server.stderr.on("data", (text) => (complaints += String(text)));
    const ended = new Promise((done) => server.once("close", done));
    end = (signal) => {
      server.kill(signal);
      return ended;
    };
    for await (const url of createInterface(server.stdout)) {
      port = new URL(url).port;
      return url;
    }
    await ended;
    throw new Error(`the studio did not start: ${complaints}`);
  };
  t.after(async () => {
    for (const context of opened.get(t) ?? []) await context.close();
    await stop();
    rmSync(folder, { recursive: true });
  });
  return { url: await start(words), folder, stop, start };
}

/**
 * A page at laptop size, on which an exception, a console error or an outside request fails the test.
 * It asks for reduced motion, so nothing plays unasked.
 * @param {TestContext} t
 * @param {Browser} browser
 * @param {string} url
 * @param {RegExp} [expected] Console errors that the test provokes, such as the browser's note of a refused request.
 */
export async function openPage(t, browser, url, expected) {
  // Software GL pays for each pixel, so unless screenshots are wanted the same layout gets a quarter of them.
  const screen = { viewport: { width: 1366, height: 768 }, deviceScaleFactor: POSEWRIGHT_SHOTS ? 1 : 0.5 };
  const context = await browser.newContext({ ...screen, reducedMotion: "reduce" });
  opened.set(t, [...(opened.get(t) ?? []), context]);
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const faults = [];
  const watch = (/** @type {string} */ address) => {
    const { protocol, host } = new URL(address);
    if (!["blob:", "data:"].includes(protocol) && host !== new URL(url).host)
      faults.push(`outside request: ${address}`);
  };
  context.on("request", (request) => watch(request.url()));
  page.on("websocket", (socket) => watch(socket.url()));
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (line) => {
    if (line.type() === "error" && !expected?.test(line.text())) faults.push(line.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/**
 * Drops files on the page.
 * @param {Page} page
 * @param {Record<string, Buffer | string>} files Contents by name.
 */
export async function drop(page, files) {
  const encoded = Object.entries(files).map(([name, content]) => ({
    name,
    base64: Buffer.from(content).toString("base64"),
  }));
  await page.evaluate((list) => {
    const dataTransfer = new DataTransfer();
    for (const { name, base64 } of list) {
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, encoded);
}

/**
 * Presses a button, and gives the file that it downloads.
 * @param {Page} page
 * @param {string | RegExp} name
 */
export async function downloadBy(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function screenshot(page, name) {
  if (POSEWRIGHT_SHOTS) await page.screenshot({ path: resolve(INIT_CWD, POSEWRIGHT_SHOTS, `${name}.png`) });
}
