import { call, messageOf, sinkPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { serverNow } from "../lib/status.js";
import { dialog } from "./actions.js";
import { field, input, instant, localTime } from "./forms.js";
import { whyNotSending } from "./sink-badges.js";

/** @import { Replay } from "../lib/types.js" */

const PROMPT = "Start from an event or from a time.";
const RECENT_MINUTES = { "5 minutes": 5, hour: 60, "24 hours": 24 * 60 };

/** Asks for a range of events, and replays exactly those that the dialog counted. @param {string} sink */
export async function replay(sink) {
  const fromId = input({ type: "number", name: "from_id", min: 1 });
  const toId = input({ type: "number", name: "to_id", min: 1, placeholder: "the latest" });
  const since = input({ type: "datetime-local", name: "since", step: 1 });
  const until = input({ type: "datetime-local", name: "until", step: 1 });
  const preview = h("p", { class: "muted", role: "status" }, PROMPT);
  /** The dry run of what is entered now. @type {Promise<Replay> | null} */
  let planned = null;
  let outcome = "";

  /** @param {object} body @returns {Promise<Replay>} */
  const send = (body) => call("POST", `${sinkPath(sink)}/replay`, { body });

  async function count() {
    const range = {
      from_id: Number(fromId.value) || null,
      to_id: Number(toId.value) || null,
      since: instant(since.value) || null,
      until: instant(until.value) || null,
    };
    const plan = range.from_id || range.since ? send({ ...range, dry_run: true }) : null;
    planned = plan;
    const text = await plan?.then((found) => `This would replay ${size(found)}.`, messageOf);
    if (planned === plan) preview.textContent = text ?? PROMPT;
  }

  async function submit() {
    if (!planned) throw new Error(PROMPT);
    const plan = await planned.catch((error) => {
      count();
      throw error;
    });
    if (plan.count === 0) throw new Error("There is nothing to replay in that range.");
    const { from_id, to_id } = plan;
    const range = await send({ from_id, to_id });
    outcome = `Replaying ${size(range)}, from #${from_id} to #${to_id}. ${whyNotSending(sink) ?? ""}`;
  }

  const recent = Object.entries(RECENT_MINUTES).map(([span, minutes]) => {
    const onclick = () => {
      for (const box of [fromId, toId, until]) box.value = "";
      since.value = localTime(new Date(serverNow() - minutes * 60_000).toISOString());
      count();
    };
    return h("button", { type: "button", onclick }, `The last ${span}`);
  });
  const content = [
    h("p", {}, "The sink gets these events again, out of order."),
    h("div", { class: "toolbar" }, recent),
    h(
      "div",
      { class: "halves", oninput: count },
      field("From event", fromId),
      field("To event", toId),
      field("Since", since),
      field("Until", until),
    ),
    preview,
  ];
  await dialog(`Replay to ${sink}`, content, {
    confirm: "Replay events",
    style: "primary",
    submit,
  });
  return outcome;
}

/** @param {Replay} range */
const size = ({ count, exact }) => `${exact ? "" : "at most "}${counted(count, "event")}`;
