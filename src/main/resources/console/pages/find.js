import { h, update } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { card, failure, heading, nothing } from "../parts/blocks.js";
import { eraseButton } from "../parts/erase.js";
import { rejectedLayout, releasedLayout } from "../parts/event-layouts.js";
import { findBox } from "../parts/forms.js";
import { followHistory, HISTORY, HISTORY_LIMIT, tracks } from "../parts/history.js";
import { pagedList } from "../parts/paged-list.js";
import { steadyTable } from "../parts/steady-table.js";
import { timelines } from "../parts/timelines.js";
import { windowList } from "../parts/window-list.js";

/** @import { Page, Query } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @type {Page} */
export function findPage(query, signal) {
  const id = query.get("id") ?? "";
  const top = heading("Where is my event?", null, findBox(id));
  if (!id) return top;

  /**
   * @template T
   * @param {string} path @param {Query} filter @param {() => Layout<T>} layout @param {string} none
   */
  function list(path, filter, layout, none) {
    const place = `${path.slice(1)}_by_${Object.keys(filter)}`;
    const options = { path, query: filter, layout, live: true, size: 10, place };
    return pagedList({ ...options, none: () => nothing(none) }, signal).element;
  }

  const entity = { entity_id: id };
  const event = { event_id: id };
  const held = windowList(entity, () => nothing("No window holds this entity."), signal);
  return [
    top,
    ...histories(id, signal),
    card("Held in an open window", held.element),
    card(
      "Released",
      list("/events", entity, releasedLayout, "None with this entity id."),
      list("/events", event, releasedLayout, "None with this event id."),
    ),
    card(
      "Rejected",
      list("/rejected", entity, rejectedLayout, "None with this entity id."),
      list("/rejected", event, rejectedLayout, "None with this event id."),
    ),
  ];
}

/** The cards of an id's history, as an event's and as an entity's. @param {string} id @param {AbortSignal} signal */
function histories(id, signal) {
  const drawing = h("div");
  const timeline = card("Timeline", drawing);
  const ofEvent = steadyTable(HISTORY, signal);
  const ofEntity = steadyTable(HISTORY, signal);
  const footer = h("div", { class: "pager" });
  const refused = () => h("a", { href: href("sources") }, "refused");
  timeline.hidden = true;

  followHistory(
    { event_id: id },
    signal,
    (items) =>
      ofEvent.show(items, () =>
        nothing(
          "No event has this id. Its request may have been ",
          refused(),
          ", or retention has removed it.",
        ),
      ),
    (error) => ofEvent.show([], () => failure(error)),
  );
  followHistory(
    { entity_id: id },
    signal,
    (items) => {
      ofEntity.show(items, () => nothing("No entity has this id."));
      timeline.hidden = items.length === 0;
      update(drawing, items.length > 0 && timelines(tracks(items)));
      update(
        footer,
        items.length >= HISTORY_LIMIT && h("small", {}, `These are the latest ${HISTORY_LIMIT}.`),
        [...new Set(items.map((item) => item.source))].map((source) => eraseButton(source, id)),
      );
    },
    (error) => ofEntity.show([], () => failure(error)),
  );
  return [timeline, card("History", ofEvent.element, ofEntity.element, footer)];
}
