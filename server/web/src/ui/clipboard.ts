/** Call it from a press. Plain-HTTP origins have no `navigator.clipboard`, so there it uses the older command. */
export async function copyText(text: string) {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  function fill(event: ClipboardEvent) {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  }
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser refused to copy. Select the text and copy it by hand.");
}
