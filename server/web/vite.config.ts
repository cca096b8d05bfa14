import react from "@vitejs/plugin-react";
import { type UserConfig, defineConfig } from "vite";

// The script that goes into previews must run before theirs, so it is one classic script with a fixed name.
const page: UserConfig = {
  build: {
    emptyOutDir: false,
    lib: { entry: "src/page/main.ts", name: "page", formats: ["iife"], fileName: () => "page.js" },
  },
};

const app: UserConfig = {
  plugins: [react()],
  // `npm run dev` borrows the API of a running Toyon. Previews will not let its origin frame them.
  server: { proxy: { "/api": { target: `http://localhost:${process.env.TOYON_PORT ?? 4141}`, changeOrigin: true } } },
};

export default defineConfig(({ mode }) => (mode === "page" ? page : app));
