/** A shell needs Tab and Escape for itself. */
export const LEAVE_SHORTCUT = "Shift+Escape";
