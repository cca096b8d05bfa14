import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import react from "@vitejs/plugin-react";
import { type Plugin, type UserConfig, build, defineConfig } from "vite";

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

/** Large, and of no use offline. The service worker keeps them only once they have been used. */
const KEPT_WHEN_USED = /node_modules|src\/(files|terminal|design)\//;

/** Builds /sw.js after the app, with the list of files that it is to keep. */
const serviceWorker: Plugin = {
  name: "service-worker",
  async writeBundle({ dir }, bundle) {
    const files = new Set(Object.keys(bundle).filter((name) => bundle[name]?.type === "chunk" && bundle[name].isEntry));
    for (const name of files) {
      const chunk = bundle[name];
      if (chunk?.type !== "chunk") continue;
      const isNeeded = (lazy: string) =>
        bundle[lazy]?.type === "chunk" &&
        !KEPT_WHEN_USED.test(bundle[lazy].facadeModuleId ?? bundle[lazy].moduleIds.at(-1) ?? "");
      const styles = chunk.viteMetadata?.importedCss ?? [];
      for (const other of [...chunk.imports, ...chunk.dynamicImports.filter(isNeeded), ...styles]) files.add(other);
    }
    const paths = ["", "icon.svg", ...files].map((name) => `/${name}`);
    const version = createHash("sha256")
      .update(readFileSync(`${dir}/index.html`))
      .update(paths.join())
      .digest("hex");
    await build({
      configFile: false,
      publicDir: false,
      define: { SHELL: JSON.stringify({ version, paths }) },
      build: {
        outDir: dir,
        emptyOutDir: false,
        lib: { entry: "src/service-worker/main.ts", name: "sw", formats: ["iife"], fileName: () => "sw.js" },
      },
    });
  },
};

const app: UserConfig = {
  plugins: [react(), serviceWorker],
  // `npm run dev` borrows the API of a running Toyon. Previews will not let its origin frame them.
  server: { proxy: { "/api": { target: `http://localhost:${process.env.TOYON_PORT ?? 4141}`, changeOrigin: true } } },
};

export default defineConfig(({ mode }) => (mode === "page" ? page : app));
