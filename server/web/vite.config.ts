import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // `npm run dev` borrows the API of a running Toyon. Previews will not let its origin frame them.
  server: { proxy: { "/api": { target: `http://localhost:${process.env.TOYON_PORT ?? 4141}`, changeOrigin: true } } },
});
