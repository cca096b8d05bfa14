import type { Budget, Usage } from "../api/types.ts";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

export const shortNumber = (n: number) => COMPACT.format(n);

export const dollars = (usd: number) => (usd > 0 && usd < 0.01 ? "<$0.01" : DOLLARS.format(usd));

/** As budgets count them: cached input too. */
export const allTokens = (usage: Usage) =>
  usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens + usage.output_tokens;

/** The money, and which tokens it leaves out: a plan's use is not money. */
export function describeCost(usage: Usage): string {
  const part = (tokens: number, words: string) =>
    tokens > 0 && (tokens === allTokens(usage) ? words.replace(/^with /, "") : `${shortNumber(tokens)} ${words}`);
  return [
    usage.usd != null && dollars(usage.usd),
    part(usage.plan_tokens, "on a plan"),
    part(usage.unpriced_tokens, "with no known price"),
    usage.estimated && "estimated",
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Such as "48.2K tokens · $0.31". */
export function describeUsage(usage: Usage): string {
  const all = allTokens(usage);
  return [`${shortNumber(all)} token${all === 1 ? "" : "s"}`, describeCost(usage)].filter(Boolean).join(" · ");
}

/** Undefined if there is no limit. */
export function describeBudget({ usd, tokens }: Budget): string | undefined {
  const limits = [usd != null && dollars(usd), tokens != null && `${shortNumber(tokens)} tokens`];
  return limits.filter(Boolean).join(" or ") || undefined;
}

/** A limit as typed, such as "$2.50", "1,000,000" or "5M". Null is no limit, and undefined is not a number. */
export function parseLimit(text: string): number | null | undefined {
  if (!text.trim()) return null;
  // Some keyboards have only a comma for a decimal point. One that three digits follow groups them.
  const plain = text.replace(/(?<=[1-9][\d,]*),(?=\d{3}(\D|$))/g, "").replace(",", ".");
  const [, digits, unit = ""] = /^\s*\$?\s*(\d+\.?\d*|\.\d+)\s*([kmb]?)\s*$/i.exec(plain) ?? [];
  const limit = Number(`${digits}e${3 * ["", "k", "m", "b"].indexOf(unit.toLowerCase())}`);
  return limit <= Number.MAX_SAFE_INTEGER ? limit : undefined;
}
