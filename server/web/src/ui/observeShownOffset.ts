import { observeElementOffset } from "@tanstack/react-virtual";

/**
 * For a virtual list that can be hidden. The library reads the offset once more after a scroll has ended. A list that
 * is hidden by then says 0, yet comes back where it was, with no event and with nothing drawn there.
 */
export const observeShownOffset: typeof observeElementOffset = (list, report) => {
  let lastShown = 0;
  return observeElementOffset(list, (offset, isScrolling) => {
    if (list.scrollElement?.clientHeight) lastShown = offset;
    report(lastShown, isScrolling);
  });
};
