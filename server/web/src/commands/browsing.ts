/** The history state of a chat that was reached with a single key. The next key must not land in its composer. */
export const BROWSING = "browsing";

export const isBrowsing = () => history.state === BROWSING;
