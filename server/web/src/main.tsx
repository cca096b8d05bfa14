import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/controls.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { followSignInLinks } from "./auth/link.ts";
import { SignedIn } from "./auth/SignedIn.tsx";
import { Shell } from "./shell/Shell.tsx";

followSignInLinks();

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <SignedIn>
      <Shell />
    </SignedIn>
  </StrictMode>,
);
