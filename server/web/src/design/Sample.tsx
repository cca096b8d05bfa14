import type { CSSProperties } from "react";
import { asColour, drawable, type Group } from "./tokens.ts";

/** None of these properties can take an address. */
function styleOf(group: Group, name: string, value: string): CSSProperties | undefined {
  if (group === "Colours") return { backgroundColor: asColour(value) };
  if (group === "Shadows") return { boxShadow: value };
  if (group === "Radii") return { borderTopLeftRadius: value };
  if (group === "Spacing") return { width: value };
  if (group !== "Type" || /leading|tracking|line-height|letter/.test(name)) return undefined;
  if (/^[1-9]00$/.test(value)) return { fontWeight: value };
  return /^[\d.]|\(/.test(value) ? { fontSize: `min(${value}, 20px)` } : { fontFamily: value };
}

export function Sample({ group, name, value }: { group: Group; name: string; value: string }) {
  const safe = drawable(value);
  return (
    <span className="sample" data-group={group} aria-hidden>
      <span style={safe ? styleOf(group, name, safe) : undefined}>{group === "Type" && "Aa"}</span>
    </span>
  );
}
