import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { temporaryFolder } from "../../lib/cleanup.js";
import { runCommand } from "../../lib/service.js";

const PEER = fileURLToPath(new URL("../../peers/debezium", import.meta.url));

/** Has Debezium's embedded engine read `count` changes from a slot, and gives its rate. */
export async function debeziumRate({ java, url, slot, publication, count }) {
  const classpath = join(await temporaryFolder(), "classpath");
  const resolve = ["dependency:build-classpath", `-Dmdep.outputFile=${classpath}`];
  await runCommand({ command: "mvn", args: ["-B", "-q", ...resolve], cwd: PEER });
  const { hostname, port, username, pathname } = new URL(url);
  const settings = {
    name: "bench",
    "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
    "offset.storage": "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
    "database.hostname": hostname,
    "database.port": port,
    "database.user": username,
    "database.password": "unused",
    "database.dbname": pathname.slice(1),
    "topic.prefix": "bench",
    "plugin.name": "pgoutput",
    "slot.name": slot,
    "publication.name": publication,
    "snapshot.mode": "no_data",
    // A short poll and a long queue keep the engine from waiting.
    "poll.interval.ms": 10,
    "max.batch.size": 8192,
    "max.queue.size": 32_768,
  };
  const output = await runCommand({
    command: java,
    args: [
      ...["-cp", await readFile(classpath, "utf8"), join(PEER, "CountChanges.java"), `${count}`],
      ...Object.entries(settings).map(([name, value]) => `${name}=${value}`),
    ],
  });
  return Number(/^rate (\S+)$/m.exec(output)[1]);
}
