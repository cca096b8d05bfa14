/** The new-chat screen, with these already chosen. */
export function newChatPath({ project, agent }: { project?: string; agent?: string }): string {
  const query = new URLSearchParams({ ...(project && { project }), ...(agent && { agent }) }).toString();
  return query ? `/new?${query}` : "/new";
}
