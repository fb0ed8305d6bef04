import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { COMMON_OPTIONS, namesOf, pick } from "./lib/program.js";
import { SETTINGS } from "./settings.js";
import { SYSTEMS } from "./systems.js";
import { WORKLOADS } from "./workloads/index.js";
import { WARM_UP_SECONDS } from "./workloads/ingest.js";

const LAUNCHER = fileURLToPath(new URL("../target/lull/bin/lull", import.meta.url));

const OPTIONS = {
  systems: { type: "string", default: "lull,bullmq-redis,graphile,graphile-batched" },
  workloads: { type: "string", default: namesOf(WORKLOADS) },
  settings: { type: "string", default: namesOf(SETTINGS) },
  "warm-up": { type: "string", default: String(WARM_UP_SECONDS) },
  launcher: { type: "string", default: LAUNCHER },
  "jvm-flag": { type: "string", multiple: true, default: [] },
  runs: { type: "string", default: "3" },
  seconds: { type: "string", default: "3" },
  ...COMMON_OPTIONS,
};

export const USAGE = `Usage: bench/run [options]

Measures Lull and its peers in turn, and prints Markdown tables of medians.
Needs wrk, redis-server, a PostgreSQL server (found with pg_config), Java, cc and Linux.

  --systems a,b     any of ${namesOf(SYSTEMS)}
                    (default ${OPTIONS.systems.default})
  --workloads a,b   any of ${OPTIONS.workloads.default}
  --settings a,b    any of ${OPTIONS.settings.default}
  --warm-up N       seconds of load before a system is measured (default ${OPTIONS["warm-up"].default})
  --runs N          measured runs of each (default ${OPTIONS.runs.default})
  --seconds N       length of an ingest or lateness run (default ${OPTIONS.seconds.default})
  --jar PATH        the jar of "lull" (default target/lull.jar)
  --other-jar PATH  the jar of "lull-other", such as the last release's
  --launcher PATH   the command of "lull-archive" (default target/lull/bin/lull)
  --java PATH       the Java launcher (default java)
  --jvm-flag=FLAG   a flag for Lull's JVM, such as a profiler's; may be repeated
  --statements      print the costliest SQL statements after each workload`;

export function parseOptions(args) {
  const { values } = parseArgs({ args, options: OPTIONS });
  return {
    ...values,
    systems: pick(SYSTEMS, values.systems.split(",")),
    workloads: pick(WORKLOADS, values.workloads.split(",")),
    settings: pick(SETTINGS, values.settings.split(",")),
    warmUp: positiveInteger("--warm-up", values["warm-up"]),
    otherJar: values["other-jar"],
    jvmFlags: values["jvm-flag"],
    runs: positiveInteger("--runs", values.runs),
    seconds: positiveInteger("--seconds", values.seconds),
  };
}

function positiveInteger(option, text) {
  if (!/^[1-9]\d*$/.test(text)) {
    throw new Error(`${option} takes a positive whole number, not "${text}"`);
  }
  return Number(text);
}
