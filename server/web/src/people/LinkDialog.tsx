import { Callout } from "../ui/Callout.tsx";
import { SecretDialog } from "../ui/SecretDialog.tsx";

interface Props {
  title: string;
  text: string;
  url: string;
  onClose: () => void;
}

/** A link for an admin to send to somebody. */
export function LinkDialog({ title, text, url, onClose }: Props) {
  return (
    <SecretDialog title={title} label="Copy the link" secret={url} onClose={onClose}>
      <p>{text}</p>
      {new URL(url).hostname.endsWith(".localhost") && (
        <Callout tone="warn" title="It opens only on this machine">
          <p>
            For others to reach it, put the server behind HTTPS and set <code>front.url</code> in config.toml.
          </p>
        </Callout>
      )}
    </SecretDialog>
  );
}
