import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/controls.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { followSignInLinks } from "./auth/link.ts";
import { SignedIn } from "./auth/SignedIn.tsx";
import { runShortcut } from "./commands/shortcuts.ts";
import { takeOfferedServers } from "./servers/servers.ts";
import { Shell } from "./shell/Shell.tsx";
import { followKeyboard } from "./shell/viewport.ts";
import { Boundary } from "./ui/Boundary.tsx";
import { aroundOverlays } from "./ui/overlays.ts";
import "./ui/theme.ts";

takeOfferedServers();
followSignInLinks();
followKeyboard();
window.addEventListener("keydown", runShortcut);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Boundary>
      <SignedIn>
        <Router aroundNav={aroundOverlays}>
          <Shell />
        </Router>
      </SignedIn>
    </Boundary>
  </StrictMode>,
);
