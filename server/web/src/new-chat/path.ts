/** The new-chat screen, with these already chosen. */
export function newChatPath({ project, agent }: { project?: string; agent?: string }): string {
  return `/?${new URLSearchParams({ ...(project && { project }), ...(agent && { agent }) })}`;
}
