import { Download } from "lucide-react";
import { ActionButton } from "../ui/ActionButton.tsx";

/** Long enough for any browser to have begun saving it. */
const KEEP_MS = 60_000;

/** A plain link could not carry the token, so the file is fetched and then saved. */
export function ExportButton({ name, fetchCsv }: { name: string; fetchCsv: () => Promise<Blob> }) {
  async function save() {
    const href = URL.createObjectURL(await fetchCsv());
    const download = `toyon-${name}-${new Date().toISOString().slice(0, 10)}.csv`;
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  }
  return (
    <ActionButton action={save}>
      <Download /> Export CSV
    </ActionButton>
  );
}
