import { parseArgs } from "node:util";
import { COMMON_OPTIONS, namesOf, pick } from "./lib/program.js";
import { SYSTEMS } from "./systems.js";
import { WORKLOADS } from "./workloads/index.js";
import { WARM_UP_SECONDS } from "./workloads/ingest.js";

const OPTIONS = {
  systems: { type: "string", default: namesOf(SYSTEMS) },
  workloads: { type: "string", default: namesOf(WORKLOADS) },
  delay: { type: "string", default: "0,1" },
  "warm-up": { type: "string", default: String(WARM_UP_SECONDS) },
  "peer-warm-up": { type: "string", default: "5" },
  "jvm-flag": { type: "string", multiple: true, default: [] },
  runs: { type: "string", default: "3" },
  seconds: { type: "string", default: "3" },
  ...COMMON_OPTIONS,
};

export const USAGE = `Usage: bench/run [options]

Measures Lull and its peers in turn, and prints Markdown tables of medians.
Needs wrk, redis-server, a PostgreSQL server (found with pg_config), Java, and cc on Linux.

  --systems a,b     any of ${OPTIONS.systems.default}
  --workloads a,b   any of ${OPTIONS.workloads.default}
  --delay a,b       milliseconds that a proxy adds to each round trip to the store, where 0 is
                    no proxy (default ${OPTIONS.delay.default})
  --warm-up N       seconds of load before Lull is measured (default ${OPTIONS["warm-up"].default})
  --peer-warm-up N  the same for a peer (default ${OPTIONS["peer-warm-up"].default})
  --runs N          measured runs of each (default ${OPTIONS.runs.default})
  --seconds N       length of an ingest or lateness run (default ${OPTIONS.seconds.default})
  --jar PATH        Lull's jar (default target/lull.jar)
  --java PATH       the Java launcher (default java)
  --jvm-flag=FLAG   a flag for Lull's JVM, such as a profiler's; may be repeated
  --statements      print the costliest SQL statements after each workload`;

export function parseOptions(args) {
  const { values } = parseArgs({ args, options: OPTIONS });
  return {
    ...values,
    systems: pick(SYSTEMS, values.systems.split(",")),
    workloads: pick(WORKLOADS, values.workloads.split(",")),
    delays: values.delay.split(",").map(milliseconds),
    warmUp: positiveInteger("--warm-up", values["warm-up"]),
    peerWarmUp: positiveInteger("--peer-warm-up", values["peer-warm-up"]),
    jvmFlags: values["jvm-flag"],
    runs: positiveInteger("--runs", values.runs),
    seconds: positiveInteger("--seconds", values.seconds),
  };
}

function milliseconds(text) {
  if (!/^\d+(\.\d+)?$/.test(text)) {
    throw new Error(`--delay takes milliseconds, not "${text}"`);
  }
  return Number(text);
}

function positiveInteger(option, text) {
  if (!/^[1-9]\d*$/.test(text)) {
    throw new Error(`${option} takes a positive whole number, not "${text}"`);
  }
  return Number(text);
}
