import { toast } from "../ui/toast.tsx";

/** Plain-HTTP origins have none, and a development server's files are not worth keeping. */
export const hasServiceWorker = "serviceWorker" in navigator && import.meta.env.PROD;

export function installServiceWorker() {
  // Without it the app still works, though not offline.
  if (hasServiceWorker) navigator.serviceWorker.register("/sw.js").catch(() => {});
}

let wasTold = false;

/** Offers a reload, once, if the server now has another version of the app than this tab. */
export async function checkForUpdate() {
  try {
    const response = await fetch("/", { cache: "no-store" });
    const running = document.querySelector("script[type=module][src]")?.getAttribute("src") ?? "";
    if (!response.ok || (await response.text()).includes(running)) return;
    if (!wasTold) toast("Toyon has been updated.", { label: "Reload", run: () => location.reload() });
    wasTold = true;
    if (hasServiceWorker) await (await navigator.serviceWorker.getRegistration())?.update();
  } catch {
    // The next connection tries again.
  }
}
