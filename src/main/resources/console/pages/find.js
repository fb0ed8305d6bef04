import { h } from "../lib/dom.js";
import { card, heading, time } from "../parts/blocks.js";
import { rejectedLayout, releasedLayout } from "../parts/event-layouts.js";
import { findBox } from "../parts/forms.js";
import { pagedList } from "../parts/paged-list.js";
import { windowList } from "../parts/window-list.js";

/** @import { Page, Query, Sighting } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @returns {Layout<Sighting>} */
const seenLayout = () => ({
  key: (sighting) => sighting.source,
  columns: [
    ["Accepted by", (sighting) => sighting.source],
    ["At", (sighting) => time(sighting.seen_at)],
  ],
});

/** @param {string} text */
const nothing = (text) => () => h("p", { class: "nothing" }, text);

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
    // No index finds rejected events by id, so that search is not repeated.
    const live = path !== "/rejected";
    const options = {
      path,
      query: filter,
      layout,
      none: nothing(none),
      live,
      size: 10,
      place: `${path}-${Object.keys(filter)}`,
    };
    return pagedList(options, signal).element;
  }

  const entity = { entity_id: id };
  const event = { event_id: id };
  return [
    top,
    card(
      "Held in an open window",
      windowList(entity, nothing("No window holds this entity."), signal).element,
    ),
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
    card(
      "Accepted",
      list("/seen", event, seenLayout, "No source remembers this event id."),
      h(
        "p",
        { class: "pager muted" },
        "An id that was accepted but not released is still held, was folded into another event, or was dropped. Search for its entity to see which.",
      ),
    ),
  ];
}
