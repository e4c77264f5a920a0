// Runs Khronos's validator on each file. Exits 1 on any error or warning, and 2 on bad usage.
import { readFile } from "node:fs/promises";
import { validateBytes } from "gltf-validator";

const WARNING = 1;

/**
 * @param {string} path
 * @returns {Promise<boolean>} whether the file is clean
 */
async function check(path) {
  try {
    const { issues } = await validateBytes(new Uint8Array(await readFile(path)), { uri: path, maxIssues: 0 });
    for (const { code, pointer, message } of issues.messages.filter(({ severity }) => severity <= WARNING)) {
      console.error(`${path}: ${code} at ${pointer ?? "/"}: ${message}`);
    }
    console.log(`${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
    return issues.numErrors + issues.numWarnings === 0;
  } catch (problem) {
    console.error(`${path}: cannot be validated: ${problem}`);
    return false;
  }
}

const paths = process.argv.slice(2);
if (paths.length === 0) {
  console.error("usage: node tools/validate-gltf.mjs FILE...");
  process.exitCode = 2;
}
for (const path of paths) {
  if (!(await check(path))) process.exitCode = 1;
}
