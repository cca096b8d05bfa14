import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/controls.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { followSignInLinks } from "./auth/link.ts";
import { SignedIn } from "./auth/SignedIn.tsx";
import { runShortcut } from "./commands/shortcuts.ts";
import { Shell } from "./shell/Shell.tsx";
import { aroundOverlays } from "./ui/overlays.ts";
import "./ui/theme.ts";

followSignInLinks();
window.addEventListener("keydown", runShortcut);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <SignedIn>
      <Router aroundNav={aroundOverlays}>
        <Shell />
      </Router>
    </SignedIn>
  </StrictMode>,
);
