export interface Chosen {
  project?: string;
  agent?: string;
  /** A branch, or the address of an issue or a pull request. */
  from?: string;
  /** Agents to compare with it. */
  rivals?: string[];
}

/** The new-chat screen, with these already chosen. */
export function newChatPath({ project, agent, from, rivals = [] }: Chosen): string {
  const query = new URLSearchParams({ ...(project && { project }), ...(agent && { agent }), ...(from && { from }) });
  for (const rival of rivals) query.append("with", rival);
  return String(query) ? `/new?${String(query)}` : "/new";
}
