import type { ReactNode } from "react";
import { safeHref } from "../markdown/links.ts";

/** Its children, which open an address that a forge gave, if that is a page. */
export function ForgeLink({ url, children }: { url: string | null | undefined; children: ReactNode }) {
  const href = safeHref(url ?? "");
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
