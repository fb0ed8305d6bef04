import { temporaryFolder } from "./cleanup.js";
import { freePort } from "./ports.js";
import { runCommand, startService } from "./service.js";

const SETTINGS = {
  bind: "127.0.0.1",
  appendonly: "yes",
  appendfsync: "always",
  // A quiet Redis ends blocking waits only on its tick; the default makes jobs up to 100 ms late.
  hz: 500,
  // Snapshots and log rewrites would take a core in the middle of a run.
  save: "",
  "auto-aof-rewrite-percentage": 0,
};

/** Starts a throwaway Redis that answers a write only once it is on disk. */
export async function startRedis({ env }) {
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  const settings = { ...SETTINGS, port, dir: await temporaryFolder() };
  await startService({
    name: "Redis",
    command: "redis-server",
    env,
    args: Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
    isReady: () =>
      runCommand({ command: "redis-cli", args: ["-u", url, "ping"] }).catch(() => false),
  });
  return { url };
}
