const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
/** @type {Intl.DateTimeFormatOptions} */
const TIME = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
const CLOCK = new Intl.DateTimeFormat("en", TIME);
const DATED = new Intl.DateTimeFormat("en", { ...TIME, month: "short", day: "numeric" });
const WITH_YEAR = new Intl.DateTimeFormat("en", {
  ...TIME,
  year: "numeric",
  month: "short",
  day: "numeric",
});

/** @param {number} value */
export const number = (value) => WHOLE.format(value);

/** @param {number} value */
export const compact = (value) => COMPACT.format(value);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {string} text @param {number} length */
export const brief = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

/** Makes a sentence of a reason, which the gateway gives as a clause. @param {string} clause */
export const sentence = (clause) =>
  `${clause.charAt(0).toUpperCase()}${clause.slice(1)}${/[.!?]$/.test(clause) ? "" : "."}`;

/** @param {number} millis */
export const clock = (millis) => CLOCK.format(millis);

/** The time of day, with the date and the year unless they are today's. @param {number} millis */
export function moment(millis) {
  const date = new Date(millis);
  const now = new Date();
  if (date.getFullYear() !== now.getFullYear()) return WITH_YEAR.format(millis);
  return (date.toDateString() === now.toDateString() ? CLOCK : DATED).format(millis);
}

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, count)) / 10));
  return `${Number((count / 1024 ** power).toFixed(1))} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds <= 0) return "0s";
  if (seconds < 1) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  if (whole < 86400) return `${Math.floor(whole / 3600)}h ${Math.floor(whole / 60) % 60}m`;
  return `${Math.floor(whole / 86400)}d ${Math.floor(whole / 3600) % 24}h`;
}

/**
 * The share of events that did not come out. It is rounded down, so that 100% means all.
 * @param {number} received @param {number} released
 */
export function reduction(received, released) {
  if (received === 0) return "–";
  return `${Math.max(0, Math.floor((1000 * (received - released)) / received) / 10)}%`;
}
