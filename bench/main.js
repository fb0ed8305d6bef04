import { withCleanup } from "./lib/cleanup.js";
import { distance } from "./lib/delay.js";
import { slowDisk } from "./lib/disk.js";
import { startPostgres } from "./lib/postgres.js";
import { runProgram } from "./lib/program.js";
import { startHttpReceiver } from "./lib/receiver.js";
import { watchSteal } from "./lib/steal.js";
import { formatNumber } from "./lib/table.js";
import { parseOptions, USAGE } from "./options.js";
import { describeRuns, report, statementsTable } from "./report.js";

async function compare(options) {
  for (const setting of options.settings) {
    console.log(`${await withCleanup(() => compareIn(setting, options))}\n`);
  }
}

async function compareIn(setting, options) {
  const storeEnv = await slowDisk(setting.flushMs);
  const postgres = await startPostgres({ env: storeEnv });
  const stage = { setting, storeEnv, postgres, distance: await distance(setting.delayMs), options };
  const results = [];
  for (const workload of options.workloads) {
    const runsBySystem = new Map();
    for (const system of options.systems.filter(({ isLull }) => isLull || !workload.lullOnly)) {
      runsBySystem.set(system, await withCleanup(() => measure(workload, system, stage)));
    }
    results.push({ workload, runsBySystem });
  }
  return report(options.systems, results, setting, stage.distance.addedMs);
}

async function measure(workload, system, { setting, storeEnv, postgres, distance, options }) {
  const database = await postgres.createDatabase();
  const storeUrl = await distance.reach((await system.store(database, storeEnv)).url);
  const receiver = await (workload.startReceiver ?? startHttpReceiver)();
  const { rules } = workload;
  const startNode = () =>
    system.start({ database, storeUrl, webhookUrl: receiver.url, rules, options });
  const gateway = await startNode();
  const label = `${workload.name}, ${system.name}, ${setting.name}`;
  try {
    const stolen = await watchSteal();
    const runs = await workload.measure({ gateway, startNode, receiver, options });
    const steal = `${formatNumber(await stolen(), 1)}% steal`;
    console.error(`${label}: ${describeRuns(workload, runs)} (${steal})`);
    if (options.statements) {
      console.error(`\n${statementsTable(await database.topStatements())}\n`);
    }
    return runs;
  } catch (cause) {
    throw new Error(`${label}: ${cause.message}\n${gateway.output()}`, { cause });
  }
}

await runProgram({ usage: USAGE, parseOptions, run: compare });
