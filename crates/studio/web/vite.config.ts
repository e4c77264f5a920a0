import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type Plugin } from "vite";

/** The largest models, and the WebAssembly for browsers without SIMD, would triple the binary's size. */
const LEFT_OUT = /(hand_landmark_full|_heavy)\.tflite$|solution_wasm_bin|\.(md|json|ts)$/;

/** Copies the trackers to `mediapipe/pose/` and `mediapipe/hands/`, where they fetch their parts by name. */
const trackers: Plugin = {
  name: "trackers",
  generateBundle() {
    for (const tracker of ["pose", "hands"]) {
      const folder = join(import.meta.dirname, "node_modules/@mediapipe", tracker);
      for (const file of readdirSync(folder).filter((name) => !LEFT_OUT.test(name))) {
        const source = readFileSync(join(folder, file));
        this.emitFile({ type: "asset", fileName: `mediapipe/${tracker}/${file}`, source });
      }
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
