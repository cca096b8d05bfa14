/** A group is any text, and the router decodes an address only in part. */
export const comparePath = (group: string) => `/compare/${encodeURIComponent(group)}`;

export const groupInAddress = () => decodeURIComponent(location.pathname.split("/")[2] ?? "");
