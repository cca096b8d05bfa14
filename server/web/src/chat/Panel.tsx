import { type ReactNode, useState } from "react";
import { Boundary } from "../ui/Boundary.tsx";
import { type View, VIEWS } from "./views.tsx";

interface Props {
  view: View;
  shown: boolean;
  isTab: boolean;
  children: ReactNode;
}

/** Mounts its content when first shown, so that an unseen preview wakes nothing, and then keeps it. */
export function Panel({ view, shown, isTab, children }: Props) {
  const [wasShown, setWasShown] = useState(shown);
  if (shown && !wasShown) setWasShown(true);
  return (
    <section
      id={`${view}-panel`}
      className={`panel ${view}-panel`}
      role={isTab ? "tabpanel" : undefined}
      aria-label={VIEWS[view].label}
      hidden={!shown}
    >
      {wasShown && <Boundary>{children}</Boundary>}
    </section>
  );
}
