// Prints, as JSON, the code of every error that Khronos's validator finds in each file.
import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { validateBytes } from "gltf-validator";

const ERROR = 0;

/** @param {string} path */
async function errors(path) {
  const read = async (/** @type {string} */ file) => new Uint8Array(await readFile(file));
  const externalResourceFunction = (/** @type {string} */ uri) => read(resolve(dirname(path), decodeURIComponent(uri)));
  const { issues } = await validateBytes(await read(path), { maxIssues: 0, externalResourceFunction });
  return issues.messages.filter(({ severity }) => severity === ERROR).map(({ code }) => code);
}

/** @type {Record<string, string[]>} */
const found = {};
for (const path of process.argv.slice(2)) {
  found[path] = await errors(path).catch((problem) => [`cannot be validated: ${problem}`]);
}
console.log(JSON.stringify(found));
