export interface Chosen {
  project?: string;
  agent?: string;
  /** Agents to compare with it. */
  rivals?: string[];
}

/** The new-chat screen, with these already chosen. */
export function newChatPath({ project, agent, rivals = [] }: Chosen): string {
  const query = new URLSearchParams({ ...(project && { project }), ...(agent && { agent }) });
  for (const rival of rivals) query.append("with", rival);
  return String(query) ? `/new?${String(query)}` : "/new";
}
