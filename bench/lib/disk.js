import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { temporaryFolder } from "./cleanup.js";
import { runCommand } from "./service.js";

const SOURCE = fileURLToPath(new URL("slow-flush.c", import.meta.url));

/** Gives the environment for a store whose flushes to disk should each take `ms` longer. */
export async function slowDisk(ms) {
  if (ms === 0) {
    return process.env;
  }
  const folder = await temporaryFolder();
  // PostgreSQL runs as another user where the benchmark runs as root.
  await chmod(folder, 0o755);
  const library = join(folder, "slow-flush.so");
  const micros = `-DFLUSH_MICROS=${Math.round(ms * 1000)}`;
  await runCommand({ command: "cc", args: ["-shared", "-fPIC", micros, "-o", library, SOURCE] });
  return { ...process.env, LD_PRELOAD: library };
}
