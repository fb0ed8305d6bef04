import { fileURLToPath } from "node:url";
import { withCleanup } from "./cleanup.js";

export const COMMON_OPTIONS = {
  jar: {
    type: "string",
    default: fileURLToPath(new URL("../../target/lull.jar", import.meta.url)),
  },
  "other-jar": { type: "string", default: "other.jar" },
  java: { type: "string", default: "java" },
  statements: { type: "boolean" },
  help: { type: "boolean" },
};

export async function runProgram({ usage, parseOptions, run }) {
  try {
    const options = parseOptions(process.argv.slice(2));
    if (options.help) {
      console.log(usage);
    } else {
      await withCleanup(() => run(options));
    }
  } catch (error) {
    console.error(`FAILED: ${error.message}`);
    process.exitCode = 1;
  }
}

export function namesOf(choices) {
  return choices.map((choice) => choice.name).join(",");
}

export function pick(choices, names) {
  return names.map((name) => {
    const choice = choices.find((candidate) => candidate.name === name);
    if (!choice) {
      throw new Error(`"${name}" is not one of ${namesOf(choices)}`);
    }
    return choice;
  });
}
