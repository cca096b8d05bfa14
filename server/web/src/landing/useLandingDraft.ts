import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { LandingDraft, LandingPlan } from "../api/types.ts";
import { attempt } from "../ui/toast.tsx";
import { saveDraft } from "./requests.ts";

/** The commit message and the recap. Each save is an event in the log, so it waits until the person leaves. */
export function useLandingDraft(chat: string, plan: LandingPlan) {
  const [typed, setTyped] = useState<LandingDraft>({});
  const unsaved = useRef<LandingDraft>(undefined);

  function edit(change: LandingDraft) {
    // What nobody has touched goes on following the agent's replies.
    const earlier = plan.edited ? { message: plan.message, recap: plan.recap } : {};
    unsaved.current = { ...earlier, ...typed, ...change };
    setTyped(unsaved.current);
  }

  async function save() {
    const draft = unsaved.current;
    unsaved.current = undefined;
    try {
      if (draft) await saveDraft(chat, draft);
    } catch (error) {
      unsaved.current ??= draft;
      throw error;
    }
  }

  async function reset() {
    await saveDraft(chat, {});
    unsaved.current = undefined;
    setTyped({});
  }

  const leave = useEffectEvent(() => void attempt(save));
  useEffect(() => {
    const onHidden = () => leave();
    document.addEventListener("visibilitychange", onHidden);
    return () => {
      document.removeEventListener("visibilitychange", onHidden);
      leave();
    };
  }, []);

  const isEdited = plan.edited || Object.keys(typed).length > 0;
  return { message: typed.message ?? plan.message, recap: typed.recap ?? plan.recap, isEdited, edit, save, reset };
}
