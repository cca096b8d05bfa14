import { HomeLink } from "./HomeLink.tsx";
import { useTitle } from "./useTitle.ts";

export function ScreenHeader({ title }: { title: string }) {
  useTitle(title);
  return (
    <header className="bar">
      <HomeLink />
      <h1>{title}</h1>
    </header>
  );
}
