import { startPostgres } from "../../lib/postgres.js";
import { createFigures } from "./figures.js";
import { startGateway } from "./gateway.js";

/** What a scenario works with. `scaled` shrinks a size or a number of seconds, but not below 1. */
export function createStage(options) {
  const databases = [];
  const gateways = [];
  const output = () => gateways.map((gateway) => gateway.output()).join("\n");

  async function createDatabase() {
    const database = await (await startPostgres()).createDatabase();
    const number = async (sql, values) => {
      const [row] = await database.query(sql, values);
      return Number(Object.values(row)[0]);
    };
    databases.push(database);
    return { ...database, number };
  }

  async function serve(jar, config, heapMb) {
    gateways.push(await startGateway({ java: options.java, jar }, config, heapMb));
    return gateways.at(-1);
  }

  function checkMemory() {
    if (output().includes("OutOfMemoryError")) {
      throw new Error("Lull ran out of memory");
    }
  }

  return {
    java: options.java,
    jar: options.jar,
    scaled: (amount) => Math.max(1, Math.round(amount * options.scale)),
    figures: createFigures(),
    databases,
    createDatabase,
    serve: (config, heapMb) => serve(options.jar, config, heapMb),
    serveOther: (config) => serve(options["other-jar"], config),
    output,
    checkMemory,
  };
}
