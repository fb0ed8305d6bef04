import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { href } from "../lib/route.js";
import { status } from "../lib/status.js";

/** What needs an operator, each with a link to the page that says more. */
export function concerns() {
  const failingSources = status.sources.filter((source) => source.fetch?.state === "failing");
  const failingSinks = status.sinks.filter((sink) => sink.state === "failing");
  const withDead = status.sinks.filter((sink) => sink.dead_letters > 0);
  /** @type {[count: number, noun: string, state: string, page: string][]} */
  const all = [
    [failingSources.length, "source", "failing", "sources"],
    [failingSinks.length, "sink", "failing", "sinks"],
    [withDead.length, "sink", "with dead letters", "sinks"],
    [status.quarantined_windows, "window", "quarantined", "quarantined"],
    [status.stuck_windows.length, "window", "stuck", "windows"],
    [status.differences.length, "difference", "between nodes", "nodes"],
  ];
  const unmatched = status.unmatched.map(({ kind, name, source }) =>
    h(
      "a",
      {
        class: "note",
        href: source ? href("playground", { source }) : href("sink", { name }),
        "data-key": `${source} ${name}`,
      },
      `The ${kind} ${name}${source ? ` of ${source}` : ""} has matched nothing`,
    ),
  );
  return all
    .filter(([count]) => count > 0)
    .map(([count, noun, state, page]) =>
      h(
        "a",
        { class: "failure", href: href(page), "data-key": `${page} ${state}` },
        `${counted(count, noun)} ${state}`,
      ),
    )
    .concat(unmatched);
}
