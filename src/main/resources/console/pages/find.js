import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { may } from "../lib/session.js";
import { REFRESH_MS, status } from "../lib/status.js";
import { repeat } from "../lib/timers.js";
import { card, failure, heading, link, nothing } from "../parts/blocks.js";
import { eraseButton } from "../parts/erase.js";
import { rejectedLayout, releasedLayout } from "../parts/event-layouts.js";
import { findBox } from "../parts/forms.js";
import { fetchHistory, HISTORY, HISTORY_LIMIT, tracks } from "../parts/history.js";
import { pagedList } from "../parts/paged-list.js";
import { steadyTable } from "../parts/steady-table.js";
import { table } from "../parts/table.js";
import { timelines } from "../parts/timelines.js";
import { countDown, windowLayout, windowsById } from "../parts/window-list.js";

/** @import { HistoryItem, Journey, Page, Query } from "../lib/types.js" */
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
    const parameter = `${path.slice(1)}_by_${Object.keys(filter)}`;
    const options = { path, query: filter, layout, live: true, size: 10, parameter };
    return pagedList({ ...options, none: () => nothing(none) }, signal).element;
  }

  const entity = { entity_id: id };
  const event = { event_id: id };
  return [
    top,
    /^#\d+$/.test(id) && numbered(id, signal),
    ...histories(id, signal),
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

/** The released event that the console shows as `#7`. @param {string} id @param {AbortSignal} signal */
function numbered(id, signal) {
  const body = h("div");
  /** @type {Promise<Journey>} */
  const found = call("GET", `/events/${id.slice(1)}`, { signal });
  found.then(
    ({ event }) => update(body, table(releasedLayout(), [event])),
    (error) => update(body, failure(error)),
  );
  return card(`Event ${id}`, body);
}

/**
 * The cards that come from an id's history, as an event's and as an entity's. The open windows are
 * those that the history names, so the two always agree.
 * @param {string} id @param {AbortSignal} signal
 */
function histories(id, signal) {
  const drawing = h("div");
  const timeline = card("Timeline", drawing);
  const ofEvent = steadyTable(HISTORY, signal);
  const ofEntity = steadyTable(HISTORY, signal);
  const held = steadyTable(windowLayout(load), signal);
  const footer = h("div", { class: "pager" });
  /** The sources that have the entity, beyond those in its latest history. @type {Promise<string[]> | null} */
  let allSources = null;
  let drawn = false;

  async function load() {
    try {
      const [asEvent, asEntity] = await Promise.all([
        fetchHistory({ event_id: id }, signal),
        fetchHistory({ entity_id: id }, signal),
      ]);
      const windows = new Set([...asEvent, ...asEntity].flatMap((item) => item.window ?? []));
      const open = await windowsById([...windows].slice(0, HISTORY_LIMIT), signal);
      drawn = true;
      ofEvent.show(asEvent, noEvent);
      ofEntity.show(asEntity, () => nothing("No entity has this id."));
      held.show(open, () => nothing("No window holds it."));
      await showEntity(asEntity);
    } catch (error) {
      if (drawn) return;
      for (const list of [ofEvent, ofEntity, held]) list.show([], () => failure(error));
    }
  }

  /** @param {HistoryItem[]} items */
  async function showEntity(items) {
    timeline.hidden = items.length === 0;
    update(drawing, items.length > 0 && timelines(tracks(items)));
    const isCut = items.length >= HISTORY_LIMIT;
    if (isCut && may("admin")) allSources ??= sourcesWith(id, signal);
    const sources = [...items.map((item) => item.source), ...((isCut && (await allSources)) || [])];
    update(
      footer,
      isCut && h("small", {}, `These are the latest ${HISTORY_LIMIT}.`),
      [...new Set(sources)].sort().map((source) => eraseButton(source, id)),
    );
  }

  timeline.hidden = true;
  repeat(REFRESH_MS, signal, load);
  countDown(held.element, signal);
  return [
    timeline,
    card("History", ofEvent.element, ofEntity.element, footer),
    card("Held in an open window", held.element),
  ];
}

function noEvent() {
  const refused = link("sources", {}, "refused");
  return nothing(
    "No event has this id. It may have been ",
    refused,
    ", erased, or removed by retention.",
  );
}

/** Asks each source by itself, since a busy one can fill the whole history.
 * @param {string} entity @param {AbortSignal} signal */
async function sourcesWith(entity, signal) {
  const found = [];
  for (const { name } of status.sources) {
    const items = await fetchHistory({ source: name, entity_id: entity, limit: 1 }, signal);
    if (items.length > 0) found.push(name);
  }
  return found;
}
