import { createStored } from "../ui/stored.ts";

/** Who has just come in on this device, and has yet to say whether they want a passkey. */
export const passkeyOffer = createStored("passkey-offer", "");
