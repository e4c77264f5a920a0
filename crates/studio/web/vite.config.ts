import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The content security policy allows no font or script as a data URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1200,
    reportCompressedSize: false,
    license: { fileName: "licences.txt" },
  },
});
