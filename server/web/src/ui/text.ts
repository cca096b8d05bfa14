export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Such as "Ada, Bo and Cy". */
export const names = (people: { name: string }[]) =>
  new Intl.ListFormat("en-GB").format(people.map(({ name }) => name));

// oxlint-disable-next-line no-control-regex -- terminal escapes are what it is for
export const stripEscapes = (text: string) => text.replace(/\u001b\[[0-?]*[ -/]*[@-~]/g, "");

export function age(then: number, now: number): string {
  const minutes = Math.floor((now - then) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  return `${Math.floor(minutes / (24 * 60))}d`;
}

export function timeAgo(then: number, now = Date.now()): string {
  const short = age(then, now);
  return short === "now" ? "just now" : `${short} ago`;
}

export const fileSize = (bytes: number) =>
  bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / (1 << 20)).toFixed(1)} MB`;
