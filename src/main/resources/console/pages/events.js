import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { empty, heading, tabs } from "../parts/blocks.js";
import { rejectedLayout, releasedLayout } from "../parts/event-layouts.js";
import { eventFilters, filterBar } from "../parts/forms.js";
import { pagedList } from "../parts/paged-list.js";

/** @import { Page } from "../lib/types.js" */

const VIEWS = { live: "Live", released: "Search", rejected: "Rejected" };

/** @param {keyof typeof VIEWS} view @param {string} lead */
export function eventsHeading(view, lead) {
  const views = tabs(
    "Events",
    Object.entries(VIEWS).map(([path, name]) => [name, href(path), path === view]),
  );
  return heading("Events", lead, views);
}

/** @type {Page} */
export function releasedPage(query, signal) {
  const filters = filterBar("released", query, [
    ...eventFilters(),
    { name: "event_id", label: "Event id" },
    { name: "since", label: "Since", isTime: true },
    { name: "until", label: "Until", isTime: true },
  ]);
  const none = () => empty(filters.filtered ? "No event fits these filters" : "No released events");
  const list = pagedList(
    { path: "/events", query: filters.query, layout: releasedLayout, none },
    signal,
  );
  return [
    eventsHeading("released", "Released events, newest first."),
    filters.element,
    h("div", { class: "card" }, list.element),
  ];
}

/** @type {Page} */
export function rejectedPage(query, signal) {
  const filters = filterBar("rejected", query, [
    ...eventFilters(),
    { name: "event_id", label: "Event id" },
  ]);
  const none = () => empty(filters.filtered ? "No event fits these filters" : "No rejected events");
  const list = pagedList(
    { path: "/rejected", query: filters.query, layout: rejectedLayout, none },
    signal,
  );
  return [
    eventsHeading("rejected", "Events that their rule could not judge. No sink gets them."),
    filters.element,
    h("div", { class: "card" }, list.element),
  ];
}
