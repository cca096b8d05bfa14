export const WEEKDAYS = "0 9 * * 1-5";

/** By their five fields of cron. */
export const PRESETS = new Map([
  ["0 * * * *", "Every hour"],
  ["0 2 * * *", "Every night at 02:00"],
  [WEEKDAYS, "Weekdays at 09:00"],
  ["0 9 * * 1", "Mondays at 09:00"],
  ["0 9 1 * *", "The 1st of each month at 09:00"],
]);
