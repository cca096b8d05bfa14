import { Lock, Users } from "lucide-react";
import { Select } from "../ui/Select.tsx";
import { useStore } from "../ui/store.ts";
import { createStored } from "../ui/stored.ts";

type Audience = "project" | "me";

/** Kept, as the draft is: a reload must not show the project what was meant to be private. */
export const audience = createStored<Audience>("new-chat-audience", "project");

const OPTIONS: { value: Audience; text: string }[] = [
  { value: "project", text: "Team can read" },
  { value: "me", text: "Private" },
];

export function AudienceSelect() {
  const value = useStore(audience);
  const icon = value === "me" ? <Lock /> : <Users />;
  return <Select label="Who can read it" icon={icon} value={value} options={OPTIONS} onChange={audience.set} />;
}
