import { request as startRequest } from "node:http";
import { gzipSync } from "node:zlib";
import { request } from "undici";
import { checkCount } from "../lib/counts.js";
import { eventFor } from "../lib/events.js";
import { elapsedMs, median, repeat } from "../lib/statistics.js";
import { MB } from "./support/figures.js";
import { source } from "./support/gateway.js";
import { atPace } from "./support/load.js";

const HEAP_MB = 256;
const LARGE_SENDERS = 4;
const STALLED_SENDERS = 20;
// One character beyond Latin-1 makes Java take two bytes for each of a text's.
const WORDS = `${"a few words of text, as an order might have them ".repeat(4)}€`;

/** @param {string} unit @param {number} bytes */
const filled = (unit, bytes) => unit.repeat(Math.ceil(bytes / Buffer.byteLength(unit)));

/** @typedef {{ to: string, headers: Record<string, string>, body: (bytes: number) => string | Buffer }} Format */

/** @type {Record<string, Format>} */
const FORMATS = {
  Text: {
    to: "whole",
    headers: { "content-type": "text/plain" },
    body: (bytes) => filled(WORDS, bytes),
  },
  "JSON with white space": {
    to: "whole",
    headers: { "content-type": "application/json" },
    body: (bytes) => `[${filled(`\n  {"text": "${WORDS} \\ud83d\\ude00"},`, bytes)}{}]`,
  },
  "JSON, split and redacted": {
    to: "split",
    headers: { "content-type": "application/json" },
    body: (bytes) =>
      `{"shop":"s","rows":[${filled(`{"card":1,"text":"${WORDS.repeat(5)}"},`, bytes)}{}]}`,
  },
  XML: {
    to: "whole",
    headers: { "content-type": "application/xml" },
    body: (bytes) => `<rows>${filled(`<row id="1"><text>${WORDS}</text></row>`, bytes)}</rows>`,
  },
  "A form": {
    to: "whole",
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: (bytes) => filled(`text=${encodeURI(WORDS.repeat(20)).replaceAll("%20", "+")}&`, bytes),
  },
  "A multipart form": {
    to: "whole",
    headers: { "content-type": "multipart/form-data; boundary=b" },
    body: (bytes) =>
      `${filled(`--b\r\nContent-Disposition: form-data; name="t"\r\n\r\n${WORDS.repeat(20)}\r\n`, bytes)}--b--`,
  },
  CSV: {
    to: "whole",
    headers: { "content-type": "text/csv" },
    body: (bytes) => `id,text\n${filled(`1,"${WORDS.repeat(2)}"\n`, bytes)}`,
  },
  "Gzipped text": {
    to: "whole",
    headers: { "content-type": "text/plain", "content-encoding": "gzip" },
    body: (bytes) => gzipSync(filled(WORDS, bytes)),
  },
};

/**
 * Whether a heap of ten times max_body takes each kind of body, in a time in step with its size,
 * and whether large or stalled bodies hold up other requests.
 */
export async function bodies(stage) {
  const database = await stage.createDatabase();
  const sources = {
    small: source(),
    whole: { ...source(), map: { event_type: "'e'" } },
    split: {
      ...source(),
      map: { split: "body.rows", event_type: "body.shop" },
      redact: "data.card",
    },
  };
  const gateway = await stage.serve({ database: { url: database.url }, sources }, HEAP_MB);

  /** @param {string} to @param {Record<string, string>} headers @param {string | Buffer} body */
  async function post(to, headers, body) {
    const response = await request(gateway.ingestUrl(to), { method: "POST", headers, body });
    const answer = await response.body.text();
    if (response.statusCode !== 202) {
      throw new Error(`${to} answered ${response.statusCode}: ${answer}`);
    }
  }

  const usual = stage.scaled(2 * MB);
  for (const [title, { to, headers, body }] of Object.entries(FORMATS)) {
    const time = async (/** @type {string | Buffer} */ sent) =>
      median(await repeat(3, () => elapsedMs(() => post(to, headers, sent))));
    const tenfold = await time(body(10 * usual));
    const once = await time(body(usual));
    stage.figures.add(`${title}, 2 MB`, once, "ms");
    stage.figures.add(`${title}, 20 MB`, tenfold, "ms", { atMost: 20 * once });
  }

  const stalled = await Promise.all(
    Array.from({ length: STALLED_SENDERS }, () => stall(gateway.ingestUrl("whole"), 10 * usual)),
  );
  const text = FORMATS.Text.body(10 * usual);
  const beside = await elapsedMs(() => post("whole", FORMATS.Text.headers, text));
  stage.figures.add(`Text, 20 MB, beside ${STALLED_SENDERS} that stall halfway`, beside, "ms");
  for (const sender of stalled) {
    sender.destroy();
  }

  const large = Object.values(FORMATS).map((format) => ({
    ...format,
    sent: Buffer.from(format.body(stage.scaled(24 * MB))),
  }));
  const senders = Array.from({ length: LARGE_SENDERS }, (_, index) => large[index % large.length]);
  const small = JSON.stringify(eventFor("doc"));
  const countWhole = () => database.number("SELECT count(*) FROM events WHERE source = 'whole'");
  const before = await countWhole();
  /** @type {number[]} */
  const waits = [];
  let isOver = false;
  const steady = atPace(
    200,
    () => isOver,
    async () => waits.push(await elapsedMs(() => post("small", {}, small))),
  );
  const sendAll = () =>
    Promise.all(senders.map(({ to, headers, sent }) => post(to, headers, sent))).finally(() => {
      isOver = true;
    });
  const [total] = await Promise.all([elapsedMs(sendAll), steady]);
  stage.figures.add(`${LARGE_SENDERS} bodies of 24 MB at once`, total, "ms");
  stage.figures.add("A small request beside them, median", median(waits), "ms");
  const whole = senders.filter(({ to }) => to === "whole");
  checkCount("large bodies stored", (await countWhole()) - before, whole.length);
}

/**
 * Sends half of a body, and gives the request, which stays open.
 * @param {string} url @param {number} bytes
 * @returns {Promise<import("node:http").ClientRequest>}
 */
function stall(url, bytes) {
  const sender = startRequest(url, { method: "POST", headers: { "content-length": bytes } });
  sender.on("error", () => {});
  return new Promise((sent) => sender.write(Buffer.alloc(bytes >> 1), () => sent(sender)));
}
