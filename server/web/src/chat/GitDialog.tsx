import type { ChatDetail } from "../api/types.ts";
import { Copyable } from "../ui/Copyable.tsx";
import { Dialog } from "../ui/Dialog.tsx";

/** As one word of a shell's command. */
const quoted = (word: string) => (/^[\w./:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function GitDialog({ chat: { git_url, branch }, onClose }: { chat: ChatDetail; onClose: () => void }) {
  const url = quoted(git_url);
  const folder = quoted(`./${branch.split("/").at(-1)}`);
  return (
    <Dialog title="Get this chat with git" onClose={onClose} light>
      <p>When git asks, give any user name, and your Toyon token as the password.</p>
      <h3>Into a repository that you have</h3>
      <Copyable label="Copy the fetch command" text={`git fetch ${url} && git switch --detach FETCH_HEAD`} />
      <h3>Into a new folder</h3>
      <Copyable label="Copy the clone command" text={`git clone ${url} ${folder}`} />
      <div className="button-row">
        <button type="button" className="button" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
