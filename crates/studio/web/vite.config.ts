import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type Plugin } from "vite";

/** The larger model, and the WebAssembly for browsers without SIMD, would double the page's size. */
const LEFT_OUT = /hand_landmark_full\.tflite$|solution_wasm_bin|\.(md|json|ts)$/;

/** Copies the tracker of hands to `mediapipe/hands/`, where it fetches its parts by name. */
const trackers: Plugin = {
  name: "trackers",
  generateBundle() {
    const folder = join(import.meta.dirname, "node_modules/@mediapipe/hands");
    for (const file of readdirSync(folder).filter((name) => !LEFT_OUT.test(name))) {
      this.emitFile({ type: "asset", fileName: `mediapipe/hands/${file}`, source: readFileSync(join(folder, file)) });
    }
  },
};

export default defineConfig({
  plugins: [trackers],
  build: {
    // The content security policy allows no font or script as a data URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1200,
    reportCompressedSize: false,
    license: { fileName: "licences.txt" },
  },
});
