import { defineConfig } from "vite";

// The second bundle. The first needs no configuration.
export default defineConfig({
  publicDir: false,
  build: {
    outDir: "dist/notes",
    rolldownOptions: { input: "src/notes.tsx", output: { entryFileNames: "notes.js" } },
  },
});
