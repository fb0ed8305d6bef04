import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { temporaryFolder } from "./cleanup.js";
import { freePort } from "./ports.js";
import { runCommand, startService } from "./service.js";
import { isHealthy } from "./wait.js";

/**
 * Serves `config` on a free port, in a temporary working directory, by `java` and `jar` or else by a
 * `launcher`. `run` runs other commands.
 */
export async function startLull({ config, jvmFlags = [], ...program }) {
  const file = program.launcher ?? program.jar;
  if (!existsSync(file)) {
    throw new Error(`There is no ${file}. docs/development.md says how to build it.`);
  }
  const folder = await temporaryFolder();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const configFile = join(folder, "lull.yaml");
  // JSON is valid YAML.
  const configText = JSON.stringify({ ...config, server: { ...config.server, port } }, null, 2);
  await writeFile(configFile, configText);
  const service = await startService({
    name: "Lull",
    ...commandLine(program, jvmFlags, ["serve", "--config", configFile]),
    cwd: folder,
    isReady: () => isHealthy(url),
  });
  const run = (...args) =>
    runCommand({ ...commandLine(program, [], [...args, "--config", configFile]), cwd: folder });
  return { ...service, url, run };
}

function commandLine({ java, jar, launcher }, jvmFlags, args) {
  if (launcher) {
    const env = { ...process.env, LULL_JAVA_OPTS: jvmFlags.join(" ") };
    return { command: resolve(launcher), args, env };
  }
  return {
    command: java.includes(sep) ? resolve(java) : java,
    args: [...jvmFlags, "-jar", resolve(jar), ...args],
  };
}
