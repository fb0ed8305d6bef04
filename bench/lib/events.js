import { randomInt } from "node:crypto";

const VOCABULARY = Array.from({ length: 500 }, () => randomInt(36 ** 5, 36 ** 6).toString(36));

/** An event in Lull's format, about 250 bytes as JSON. */
export function eventFor(entityId, fields = {}) {
  return {
    event_type: "document.updated",
    entity_id: entityId,
    ...fields,
    data: {
      title: "Quarterly planning notes",
      status: "draft",
      revision: 1742,
      editor: { id: "user-4821", email: "robin@example.com" },
      changed: ["body", "title"],
      folder: "/teams/platform/planning",
    },
  };
}

/** Pads an event to about `bytes` with words that compress no better than prose does. */
export function withText(event, bytes) {
  const word = () => VOCABULARY[randomInt(VOCABULARY.length)];
  const words = Array.from({ length: (bytes - JSON.stringify(event).length) / 7 }, word);
  return { ...event, data: { ...event.data, text: words.join(" ") } };
}

export function entityIds(prefix, count) {
  return Array.from({ length: count }, (_, index) => `${prefix}-${index}`);
}

/** Request bodies of `perRequest` events each. A lone event is sent bare, not in an array. */
export function requestBodies(events, perRequest) {
  return Array.from({ length: Math.ceil(events.length / perRequest) }, (_, index) => {
    const batch = events.slice(index * perRequest, (index + 1) * perRequest);
    return JSON.stringify(perRequest === 1 ? batch[0] : batch);
  });
}
