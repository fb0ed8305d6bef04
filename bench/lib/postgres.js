import { chown } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import { onCleanup, temporaryFolder } from "./cleanup.js";
import { freePort } from "./ports.js";
import { runCommand, startService } from "./service.js";

const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  fsync: "on",
  synchronous_commit: "on",
  shared_buffers: "1GB",
  max_wal_size: "8GB",
  max_connections: 200,
  shared_preload_libraries: "pg_stat_statements",
};

/** Starts a throwaway PostgreSQL, which is stopped and deleted at cleanup. */
export async function startPostgres({ env, settings } = {}) {
  const binaries = await runCommand({ command: "pg_config", args: ["--bindir"] });
  const folder = await temporaryFolder();
  const owner = await serverOwner();
  await chown(folder, owner.uid, owner.gid);
  await runCommand({
    command: join(binaries, "initdb"),
    args: ["-D", folder, "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--no-locale"],
    cwd: folder,
    ...owner,
  });

  const port = await freePort();
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const administer = (sql, values) => query(urlOf("postgres"), sql, values);
  const flags = Object.entries({ ...SETTINGS, ...settings, port }).map(
    ([name, value]) => `--${name}=${value}`,
  );
  await startService({
    name: "PostgreSQL",
    command: join(binaries, "postgres"),
    args: ["-D", folder, ...flags],
    env,
    cwd: folder,
    ...owner,
    // An immediate shutdown: the data is about to be deleted.
    stopSignal: "SIGQUIT",
    isReady: () => administer("SELECT 1").catch(() => false),
  });
  await administer("CREATE EXTENSION pg_stat_statements");

  let databases = 0;
  async function createDatabase() {
    const name = `bench_${++databases}`;
    await administer(`CREATE DATABASE ${name}`);
    // Dropping also forces a checkpoint, so no system inherits another's vacuum or dirty pages.
    onCleanup(() => administer(`DROP DATABASE ${name} WITH (FORCE)`));
    return {
      url: urlOf(name),
      query: (sql, values) => query(urlOf(name), sql, values),
      topStatements: () => topStatements(administer, name),
    };
  }
  return { createDatabase };
}

/** PostgreSQL refuses to run as root. */
async function serverOwner() {
  if (process.getuid() !== 0) {
    return { uid: process.getuid(), gid: process.getgid() };
  }
  const idOf = async (flag) =>
    Number(await runCommand({ command: "id", args: [flag, "postgres"] }));
  return { uid: await idOf("-u"), gid: await idOf("-g") };
}

function topStatements(administer, database) {
  return administer(
    `SELECT total_exec_time AS "totalMs", calls::float8, rows::float8, query
     FROM pg_stat_statements JOIN pg_database d ON d.oid = dbid
     WHERE d.datname = $1
     ORDER BY total_exec_time DESC
     LIMIT 10`,
    [database],
  );
}

async function query(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}
