import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { temporaryFolder } from "../../lib/cleanup.js";
import { freePort } from "../../lib/ports.js";
import { runCommand, startService } from "../../lib/service.js";

// mosquitto_pub ends early once its message ids have wrapped around.
const MESSAGES_A_RUN = 50_000;

/** A broker that queues any number of messages for a session. */
export async function startMosquitto() {
  const folder = await temporaryFolder();
  const port = await freePort();
  const settings = join(folder, "mosquitto.conf");
  const lines = [`listener ${port} 127.0.0.1`, "allow_anonymous true", "set_tcp_nodelay true"];
  await writeFile(settings, [...lines, "max_queued_messages 100000000", ""].join("\n"));
  await startService({
    name: "Mosquitto",
    command: "mosquitto",
    args: ["-c", settings],
    env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` },
    isReady: (output) => output.includes(" running"),
  });
  const shell = (line) => runCommand({ command: "sh", args: ["-c", line] });
  const options = `-h 127.0.0.1 -p ${port} -V 5 -q 1`;
  const session = (id) => `mosquitto_sub ${options} -c -i ${id} -t 'sensors/#'`;

  async function publish(count) {
    const reading = `{"sensor":&,"temperature":21.5,"humidity":48,"battery":97}`;
    for (let sent = 0; sent < count; sent += MESSAGES_A_RUN) {
      const numbers = `seq ${Math.min(MESSAGES_A_RUN, count - sent)}`;
      await shell(
        `${numbers} | sed 's/.*/${reading}/' | mosquitto_pub ${options} -l -t sensors/${sent}`,
      );
    }
  }

  return {
    url: `mqtt://127.0.0.1:${port}`,
    openSession: (id) => shell(`${session(id)} -E`),
    publish,
    /** Takes a session's backlog with the broker's own client, which stores nothing. */
    drain: (id, count, inFlight) =>
      shell(`${session(id)} -C ${count} -D connect receive-maximum ${inFlight} >/dev/null`),
  };
}
