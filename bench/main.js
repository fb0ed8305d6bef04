import { withCleanup } from "./lib/cleanup.js";
import { distance } from "./lib/delay.js";
import { startPostgres } from "./lib/postgres.js";
import { runProgram } from "./lib/program.js";
import { startHttpReceiver } from "./lib/receiver.js";
import { parseOptions, USAGE } from "./options.js";
import { describeRuns, report, statementsTable } from "./report.js";
import { LULL } from "./systems.js";

async function compare(options) {
  const postgres = await startPostgres();
  for (const ms of options.delays) {
    const stage = { postgres, distance: await distance(ms), options };
    const results = [];
    for (const workload of options.workloads) {
      const runsBySystem = new Map();
      for (const system of options.systems.filter((each) => each === LULL || !workload.lullOnly)) {
        runsBySystem.set(system, await withCleanup(() => measure(workload, system, stage)));
      }
      results.push({ workload, runsBySystem });
    }
    console.log(`${report(options.systems, results, stage.distance)}\n`);
  }
}

async function measure(workload, system, { postgres, distance, options }) {
  const database = await postgres.createDatabase();
  const storeUrl = await distance.reach((await system.store(database)).url);
  const receiver = await (workload.startReceiver ?? startHttpReceiver)();
  const { rules } = workload;
  const startNode = () =>
    system.start({ database, storeUrl, webhookUrl: receiver.url, rules, options });
  const gateway = await startNode();
  const warmUp = system === LULL ? options.warmUp : options.peerWarmUp;
  const label = `${workload.name}, ${system.name}, ${distance.ms} ms`;
  try {
    const runs = await workload.measure({ gateway, startNode, receiver, warmUp, options });
    console.error(`${label}: ${describeRuns(workload, runs)}`);
    if (options.statements) {
      console.error(`\n${statementsTable(await database.topStatements())}\n`);
    }
    return runs;
  } catch (cause) {
    throw new Error(`${label}: ${cause.message}\n${gateway.output()}`, { cause });
  }
}

await runProgram({ usage: USAGE, parseOptions, run: compare });
