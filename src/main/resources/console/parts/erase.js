import { request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brief, counted, number, sentence, sum } from "../lib/format.js";
import { action, dialog } from "./actions.js";
import { facts } from "./blocks.js";

/** @typedef {{removed: Record<string, number>, others: string[], notes: string[]}} Erasure */

/** @param {string} source @param {string} entity */
export function eraseButton(source, entity) {
  /** Uses `request`, because a large source can exceed the time limit of `call`. @param {boolean} dryRun @returns {Promise<Erasure>} */
  async function send(dryRun) {
    const body = { source, entity_id: entity, dry_run: dryRun };
    return (await request("POST", "/erase", { body })).json();
  }

  async function erase() {
    const { removed, others, notes } = await send(true);
    const found = Object.entries(removed).filter(([, count]) => count > 0);
    const content = [
      h("p", {}, "This removes the following for good."),
      facts(found.map(([what, count]) => [what.replaceAll("_", " "), number(count)])),
      ...others.map((loss) => h("p", {}, h("strong", {}, loss))),
      ...notes.map((note) => h("p", { class: "muted" }, sentence(note))),
    ];
    const title = `Erase “${brief(entity, 120)}” from ${source}?`;
    if (!(await dialog(title, content, { confirm: "Erase", dismiss: "Keep" }))) return;
    return `Erased ${counted(sum(Object.values((await send(false)).removed)), "record")}.`;
  }

  return action("admin", `Erase from ${source}`, erase, "risky");
}
