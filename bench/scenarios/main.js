import { parseArgs } from "node:util";
import { withCleanup } from "../lib/cleanup.js";
import { COMMON_OPTIONS, namesOf, pick, runProgram } from "../lib/program.js";
import { statementsTable } from "../report.js";
import { backlog } from "./backlog.js";
import { backup } from "./backup.js";
import { bodies } from "./bodies.js";
import { breadth } from "./breadth.js";
import { drive } from "./drive.js";
import { fetching } from "./fetching.js";
import { footprint } from "./footprint.js";
import { growth } from "./growth.js";
import { isolation } from "./isolation.js";
import { largeRequest } from "./large-request.js";
import { outbox } from "./outbox.js";
import { overload } from "./overload.js";
import { soak } from "./soak.js";
import { stages } from "./stages.js";
import { stuck } from "./stuck.js";
import { summarize } from "./summarize.js";
import { createStage } from "./support/stage.js";
import { bulk, tables } from "./tables.js";
import { templates } from "./templates.js";
import { upgrade } from "./upgrade.js";
import { watches } from "./watches.js";
import { workers } from "./workers.js";

const SCENARIOS = Object.entries({
  growth,
  upgrade,
  breadth,
  footprint,
  stuck,
  backlog,
  overload,
  "large-request": largeRequest,
  soak,
  templates,
  stages,
  summarize,
  isolation,
  fetching,
  drive,
  tables,
  bulk,
  bodies,
  workers,
  backup,
  outbox,
  watches,
}).map(([name, play]) => ({ name, play }));

const USAGE = `Usage: bench/scenario NAME... [options]

Measures Lull alone, and prints a Markdown table of figures and targets for each scenario.
A missed target is only reported; counts that do not add up make the command fail.
Needs Linux, wrk, a PostgreSQL server (found with pg_config) and a JDK. "fetching" also needs
Mosquitto and its clients.

  NAME              any of ${namesOf(SCENARIOS)}
  --scale F         multiplies sizes and durations; 0.02 is a smoke test (default 1)
  --jar PATH        Lull's jar (default target/lull.jar)
  --other-jar PATH  the earlier release that "upgrade" starts from
  --java PATH       the Java launcher (default java)
  --statements      print the costliest SQL statements after each scenario`;

function parseOptions(args) {
  const options = { ...COMMON_OPTIONS, scale: { type: "string", default: "1" } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const scale = Number(values.scale);
  if (!(Number.isFinite(scale) && scale > 0)) {
    throw new Error(`--scale takes a positive number, not "${values.scale}"`);
  }
  if (positionals.length === 0 && !values.help) {
    throw new Error(`Name one or more of ${namesOf(SCENARIOS)}`);
  }
  return { ...values, scale, scenarios: pick(SCENARIOS, positionals) };
}

async function run(options) {
  for (const scenario of options.scenarios) {
    await withCleanup(() => measure(scenario, options));
  }
}

async function measure({ name, play }, options) {
  const stage = createStage(options);
  console.log(`## ${name}${options.scale === 1 ? "" : `, at scale ${options.scale}`}\n`);
  try {
    await play(stage);
    stage.checkMemory();
  } catch (cause) {
    throw new Error(`${name}: ${cause.message}\n${stage.output()}`, { cause });
  } finally {
    console.log(`${stage.figures.table()}\n`);
  }
  for (const database of options.statements ? stage.databases : []) {
    console.error(`${statementsTable(await database.topStatements())}\n`);
  }
}

await runProgram({ usage: USAGE, parseOptions, run });
