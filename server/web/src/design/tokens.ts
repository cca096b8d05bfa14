import type { DesignToken } from "../api/types.ts";

export const GROUPS = ["Colours", "Type", "Spacing", "Radii", "Shadows", "Motion", "Other"] as const;

export type Group = (typeof GROUPS)[number];

/** The first declaration of each name. Later ones are themes and overrides, which the live value reflects. */
export const distinct = (tokens: DesignToken[]) => {
  const seen = new Set<string>();
  return tokens.filter(({ name }) => !seen.has(name) && seen.add(name));
};

/** Fills in the other tokens that a value is made of, for when the page cannot say. */
export function expand(value: string, declared: ReadonlyMap<string, string>): string {
  for (let depth = 0; depth < 5 && value.length < 500; depth++) {
    value = value.replace(/var\(\s*(--[\w-]+)\s*\)/g, (whole, name: string) => declared.get(name) ?? whole);
  }
  return value;
}

const HARMLESS_FUNCTIONS = /\b(rgba?|hsla?|hwb|(ok)?l(ab|ch)|color(-mix)?|light-dark|calc|clamp|min|max)\(/gi;

/** A value that may be put in a style: it names no address, and no token of the app's own. */
export function drawable(value: string): string | undefined {
  const isPlain = /^[\w\s#%.,()/*+"'-]*$/.test(value) && !value.replace(HARMLESS_FUNCTIONS, "").includes("(");
  return isPlain && !/inherit|initial|unset|revert|currentcolor/i.test(value) ? value : undefined;
}

/** Some projects keep only the channels, as in `222 47% 11%`. */
export const asColour = (value: string) => (/^[\d.]+(deg)? [\d.]+% [\d.]+%$/.test(value) ? `hsl(${value})` : value);

const LENGTH = /^(-?[\d.]+(px|r?em|ch|[sdl]?v[wh]|%)|0|(calc|clamp|min|max)\(.*\))$/;

export function groupOf(name: string, value: string, isColour: (value: string) => boolean): Group {
  if (isColour(asColour(value))) return "Colours";
  if (/shadow|elevation/.test(name)) return "Shadows";
  if (/radius|radii|round|corner/.test(name)) return "Radii";
  if (/duration|ease|easing|transition|animat/.test(name) || /^[\d.]+m?s$|^cubic-bezier/.test(value)) return "Motion";
  if (/font|text|leading|tracking|line-height|letter|weight/.test(name) || /serif|monospace/.test(value)) return "Type";
  return LENGTH.test(value) ? "Spacing" : "Other";
}
