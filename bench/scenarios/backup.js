import { stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { temporaryFolder } from "../lib/cleanup.js";
import { checkCount } from "../lib/counts.js";
import { entityIds } from "../lib/events.js";
import { runCommand } from "../lib/service.js";
import { elapsedMs } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { MB } from "./support/figures.js";
import { debounced, LONG_WINDOW } from "./support/gateway.js";
import { postEach } from "./support/load.js";

const HEAP_MB = 64;

/** A million windows go from a busy gateway's server to an embedded one, and from there to a third. */
export async function backup(stage) {
  const count = stage.scaled(1_000_000);
  const folder = await temporaryFolder();
  const file = join(folder, "backup.zip");
  const sources = { held: debounced(LONG_WINDOW) };
  const first = { database: { url: (await stage.createDatabase()).url }, sources };
  const embedded = { database: { db_path: join(folder, "postgres") }, sources };
  const target = await stage.createDatabase();
  const last = { database: { url: target.url }, sources };

  async function time(title, command, config) {
    const configFile = join(folder, "lull.yaml");
    await writeFile(configFile, JSON.stringify(config));
    const args = [`-Xmx${HEAP_MB}m`, "-jar", resolve(stage.jar), command, file, "-c", configFile];
    const ms = await elapsedMs(() => runCommand({ command: stage.java, args, cwd: folder }));
    stage.figures.add(title, ms / 1000, "s");
  }

  const gateway = await stage.serve(first);
  await postEach(gateway.ingestUrl("held"), entityIds("doc", count));
  const title = `Backup of ${formatNumber(count)} windows in ${HEAP_MB} MB, under load`;
  await whileLoaded(gateway, Math.min(count, 500), time(title, "backup", first));
  await gateway.stop();
  stage.figures.add("The file", (await stat(file)).size / MB, "MB");

  await time("Restore into a new embedded server", "restore", embedded);
  await time("Backup of that server", "backup", embedded);
  await time("Restore into an external server", "restore", last);
  const restored = await stage.serve(last);
  checkCount("windows in the status", await restored.openWindowsOf("held"), count);
  const rows = await target.number("SELECT count(*) FROM pending_events");
  checkCount("windows restored", rows, count);
}

/** Keeps adding events to the first windows until the work has ended. */
async function whileLoaded(gateway, windows, work) {
  let isDone = false;
  async function load() {
    while (!isDone) {
      await postEach(gateway.ingestUrl("held"), entityIds("doc", windows));
    }
  }
  const ended = work.finally(() => {
    isDone = true;
  });
  await Promise.all([ended, load()]);
}
