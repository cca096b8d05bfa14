/** The page of an issue or a pull request. */
export interface TopicLink {
  url: string;
  /** Such as `owner/name`. */
  repository: string;
  /** Such as `issue #3`. */
  name: string;
  /** The text that follows it. */
  rest: string;
}

const TOPIC =
  /^https?:\/\/[^/]+\/([^/?#]+\/[^?#]+?)(?:\/-)?\/(issues|work_items|pulls?|merge_requests)\/([1-9]\d*)(?:$|[/?#])/;

/** Only a link that leads the text counts. One further in is something that the text mentions. */
export function leadingLink(text: string): TopicLink | undefined {
  const url = /^\s*(\S+)/.exec(text)?.[1] ?? "";
  const [, repository, kind, number] = TOPIC.exec(url) ?? [];
  if (!repository) return undefined;
  const name = `${kind === "issues" || kind === "work_items" ? "issue" : "pull request"} #${number}`;
  return { url, repository, name, rest: text.trimStart().slice(url.length).trim() };
}
