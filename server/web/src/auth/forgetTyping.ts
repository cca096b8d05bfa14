import { forgetComments } from "../changes/comments/comments.ts";
import { forgetDrafts } from "../composer/drafts.ts";
import { forgetUnsaved } from "../files/editor/unsaved.ts";
import { sentence } from "../projects/sentence.ts";
import { forgetPlanEdits } from "../transcript/planEdits.ts";

/** What a person typed outlasts a revoked token, but not signing out, or somebody else signing in. */
export async function forgetTyping() {
  forgetDrafts();
  forgetComments();
  forgetPlanEdits();
  sentence.set("");
  await forgetUnsaved();
}
