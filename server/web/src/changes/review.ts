import { createContext, use } from "react";
import type { Diff, FileDiff } from "../api/types.ts";
import type { SectionControls } from "./useSections.ts";

/** What every file of the diff on screen needs. */
export interface Review extends SectionControls {
  diff: Diff;
  isSplit: boolean;
  /** Absent unless this is what would land, and the person may change it. */
  discard: ((files: FileDiff[]) => void) | undefined;
}

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error("useReview needs a diff above it");
  return review;
}
