// A person's edits of plans, which this browser keeps until they are approved or given up.

import { useStore } from "../ui/store.ts";
import { createStored } from "../ui/stored.ts";

const edits = createStored<Record<string, string | undefined>>("plan-edits", {});

export function usePlanEdit(chatId: string, plan: number) {
  const key = `${chatId} ${plan}`;
  const setEdit = (text: string | undefined) => edits.set({ ...edits.get(), [key]: text });
  return [useStore(edits)[key], setEdit] as const;
}

export const forgetPlanEdits = () => edits.set({});
