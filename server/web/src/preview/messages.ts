// Any script of the page can post these, so nothing of one is used as it came.
import { type Box, type FromPage, LIMITS, type Looks, type Origin, type Picked } from "../page/protocol.ts";
import { stripEscapes } from "../ui/text.ts";
import { asRoute } from "./routes.ts";

const MAX_SURVEYED = 2000;
const MAX_PIXELS = 1e6;

const fields = (value: unknown) => (value instanceof Object ? value : {}) as Record<string, unknown>;

/** Without control characters, half characters, or those that reverse the text around them. */
const text = (value: unknown, limit: number) =>
  typeof value === "string"
    ? stripEscapes(value.slice(0, limit)).replace(/[^\P{Cc}\n\t]|\p{Cs}|[\u202a-\u202e\u2066-\u2069]/gu, "")
    : "";

const oneLine = (value: unknown, limit = LIMITS.name) => text(value, limit).replace(/\s+/g, " ");

const number = (value: unknown, least: number, most: number) =>
  typeof value === "number" && Number.isFinite(value) ? Math.min(Math.max(value, least), most) : least;

const whole = (value: unknown) => Math.floor(number(value, 0, 1e6));

const list = <T>(value: unknown, limit: number, read: (item: unknown) => T) =>
  Array.isArray(value) ? Array.from(value.slice(0, limit), read) : [];

/** It is put in a sentence to the agent, so it may not be one. */
const identifier = (value: unknown) => /^[\p{L}\p{N}_$.:()[\]+-]{1,80}$/u.exec(oneLine(value))?.[0];

const readRoute = (value: unknown) => asRoute(oneLine(value, LIMITS.route + 1));

function readBox(value: unknown): Box {
  const [x, y, width, height] = list(value, 4, (side) => number(side, -MAX_PIXELS, MAX_PIXELS));
  return [x ?? 0, y ?? 0, Math.max(width ?? 0, 0), Math.max(height ?? 0, 0)];
}

function readLooks(value: unknown): Looks {
  const looks = fields(value);
  const readAttribute = (pair: unknown): [string, string] => {
    const [name = "", content = ""] = list(pair, 2, (part) => oneLine(part, LIMITS.text));
    return [name, content];
  };
  return {
    tag: identifier(looks.tag) ?? "",
    attributes: list(looks.attributes, 20, readAttribute),
    text: oneLine(looks.text, LIMITS.text),
  };
}

function readOrigin(value: unknown): Origin | undefined {
  if (!value) return undefined;
  const origin = fields(value);
  const path = oneLine(origin.path, LIMITS.text);
  const [tag = "", component] = [identifier(origin.tag), identifier(origin.component)];
  return { path, line: whole(origin.line) || undefined, exact: origin.exact === true, tag, component };
}

function readPicked(value: unknown): Picked {
  const picked = fields(value);
  const [index = 0, of = 0] = list(picked.place, 2, whole);
  return {
    origin: readOrigin(picked.origin),
    looks: readLooks(picked.looks),
    ancestors: list(picked.ancestors, 4, readLooks),
    place: [index, of],
    text: text(picked.text, LIMITS.text),
    markup: text(picked.markup, LIMITS.markup),
  };
}

export function readMessage(data: unknown): FromPage | undefined {
  const message = fields(data);
  const { type } = message;
  switch (type) {
    case "hello":
    case "unboxed":
    case "updated":
      return { type };
    case "pushing":
      return { type, route: readRoute(message.route) };
    case "at": {
      const route = readRoute(message.route);
      return route === undefined ? undefined : { type, route };
    }
    case "traverse":
      return Number.isInteger(message.by) ? { type, by: number(message.by, -100, 100) } : undefined;
    case "title":
      return { type, title: oneLine(message.title) };
    case "error":
      return { type, text: text(message.text, LIMITS.error) };
    case "selected":
      return { type, label: oneLine(message.label) };
    case "picked":
      return { type, element: readPicked(message.element), open: message.open === true };
    case "key":
      return { type, key: oneLine(message.key, 20), altKey: message.altKey === true };
    case "boxes":
      return { type, boxes: list(message.boxes, LIMITS.boxes, readBox), total: whole(message.total) };
    case "surveyed": {
      const values = list(message.values, MAX_SURVEYED, (value) => oneLine(value, LIMITS.text));
      return { type, values, counts: list(message.counts, MAX_SURVEYED, whole) };
    }
    default:
      return undefined;
  }
}
