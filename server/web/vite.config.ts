import react from "@vitejs/plugin-react";
import { type UserConfig, defineConfig } from "vite";

// Has developer tools pass over the script, so that a page's errors still point at the page's own lines.
const IGNORED = JSON.stringify({ version: 3, sources: ["toyon"], names: [], mappings: "AAAA", ignoreList: [0] });

// The script that goes into previews must run before theirs, so it is one classic script with a fixed name.
const page: UserConfig = {
  build: {
    emptyOutDir: false,
    lib: { entry: "src/page/main.ts", name: "page", formats: ["iife"], fileName: () => "page.js" },
    rolldownOptions: {
      output: {
        // It is read in the page's encoding, whatever that is.
        minify: { compress: true, mangle: true, codegen: { asciiOnly: true } },
        postFooter: `//# sourceMappingURL=data:application/json;base64,${btoa(IGNORED)}`,
      },
    },
  },
};

const app: UserConfig = {
  plugins: [react()],
  // `npm run dev` borrows the API of a running Toyon. Previews will not let its origin frame them.
  server: { proxy: { "/api": { target: `http://localhost:${process.env.TOYON_PORT ?? 4141}`, changeOrigin: true } } },
};

export default defineConfig(({ mode }) => (mode === "page" ? page : app));
