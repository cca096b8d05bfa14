import { type FormEvent, useState } from "react";
import { hasKeyboard } from "../ui/keys.ts";
import { toast } from "../ui/toast.tsx";
import { useLink, usePage } from "./link.ts";
import { typedRoute } from "./routes.ts";
import { routeOf } from "./trail.ts";

export function AddressBar({ reload }: { reload: () => void }) {
  const link = useLink();
  const [route, title] = [routeOf(usePage("trail")), usePage("title")];
  // While it is set, the page's own moves do not overwrite it.
  const [typed, setTyped] = useState<string>();

  function go(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const to = typedRoute(typed ?? route, link.origin(), route);
    if (to === undefined) return toast("The preview shows only this chat’s app. Type a path, such as /about.");
    if (to === route) reload();
    else link.goTo(to);
    setTyped(undefined);
    // Puts a phone's keyboard away.
    if (!hasKeyboard()) event.currentTarget.querySelector("input")?.blur();
  }

  return (
    <form className="address" onSubmit={go}>
      <input
        aria-label="Address"
        value={typed ?? route}
        inputMode="url"
        enterKeyHint="go"
        autoCapitalize="none"
        autoComplete="off"
        spellCheck={false}
        onChange={({ target }) => setTyped(target.value)}
        onFocus={({ target }) => target.select()}
        onKeyDown={({ key }) => key === "Escape" && setTyped(undefined)}
        onBlur={() => document.hasFocus() && setTyped(undefined)}
      />
      <span className="address-title truncate roomy-only">{title}</span>
    </form>
  );
}
