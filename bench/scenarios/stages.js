import { entityIds } from "../lib/events.js";
import { startReceiver } from "../lib/receiver.js";
import { median, repeat } from "../lib/statistics.js";
import { deliver } from "../workloads/delivery.js";
import { WARM_UP_SECONDS } from "../workloads/ingest.js";
import { debounced, source, webhook } from "./support/gateway.js";

const WINDOW = "100ms";

/** What a stage costs from the first post to the last webhook, against the same rule at the source. */
export async function stages(stage) {
  const database = await stage.createDatabase();
  const receiver = await startReceiver();
  const gateway = await stage.serve({
    database: { url: database.url },
    sources: {
      plain: debounced(WINDOW),
      first: source(),
      second: { type: "stage", from: "first", coalesce: debounced(WINDOW).coalesce },
    },
    sinks: { out: webhook(receiver, { sources: ["plain", "second"] }) },
  });

  let passes = 0;
  async function pass(name) {
    const entities = entityIds(`pass${passes++}`, stage.scaled(30_000));
    const setup = { gateway: { ingestUrl: gateway.ingestUrl(name) }, receiver };
    const { rate } = await deliver(setup, entities);
    await gateway.untilDelivered("out");
    return rate;
  }

  // The two alternate, so that a JVM that still warms up favours neither.
  const round = async () => [await pass("plain"), await pass("first")];
  const warmUntil = performance.now() + stage.scaled(WARM_UP_SECONDS) * 1000;
  while (performance.now() < warmUntil) {
    await round();
  }
  const rounds = await repeat(stage.scaled(3), round);
  const [plain, staged] = [0, 1].map((at) => median(rounds.map((rates) => rates[at])));
  stage.figures.add("A debounce at the source, from post to webhook", plain, "events/s");
  stage.figures.addShare("The same debounce in a stage", staged, plain, 0.5);
}
