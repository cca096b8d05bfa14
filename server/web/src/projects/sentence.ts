import { createStored } from "../ui/stored.ts";

/** What has been typed so far about an app to build. */
export const sentence = createStored("new-app", "");
