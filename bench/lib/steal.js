import { readFile } from "node:fs/promises";
import { sum } from "./statistics.js";

// The place of "steal" among the columns of the first line of /proc/stat. Later ones repeat others.
const STEAL = 7;

/** Gives a function for the percentage of processor time that the host has taken since this call. */
export async function watchSteal() {
  const before = await ticks();
  return async () => {
    const spent = (await ticks()).map((now, column) => now - before[column]);
    return (100 * spent[STEAL]) / sum(spent);
  };
}

async function ticks() {
  const [total] = (await readFile("/proc/stat", "utf8")).split("\n");
  return total
    .split(/ +/)
    .slice(1, STEAL + 2)
    .map(Number);
}
