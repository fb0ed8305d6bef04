import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { onCleanup, temporaryFolder } from "../lib/cleanup.js";
import { checkCount } from "../lib/counts.js";
import { listenOnLoopback } from "../lib/ports.js";
import { elapsedMs } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { waitUntil } from "../lib/wait.js";
import { PATIENCE_MS } from "./support/gateway.js";
import { memoryMb } from "./support/processes.js";

const HEAP_MB = 256;
const ADA = { displayName: "Ada Lovelace", emailAddress: "ada@example.com" };

/** A large Drive in a small heap: its baseline, and the comparison after a lost token. */
export async function drive(stage) {
  const files = stage.scaled(100_000);
  const edited = Math.ceil(files / 100);
  const google = await startDrive(files);
  const database = await stage.createDatabase();
  const events = () => database.number("SELECT count(*) FROM events");
  const source = { token_file: google.tokenFile, api_url: google.url, poll_interval: "100ms" };
  const config = { database: { url: database.url }, sources: { google_drive: source } };
  const gateway = await stage.serve(config, HEAP_MB);
  const title = `${formatNumber(files)} files in a ${HEAP_MB} MB heap`;

  await google.untilCurrent();
  stage.figures.add(`Drive baseline, ${title}`, google.listingMs() / 1000, "s");
  checkCount("events from the baseline", await events(), 0);

  google.editAndLoseToken(edited);
  const ms = await elapsedMs(google.untilCurrent);
  stage.figures.add(`Drive after a lost token, ${title}`, ms / 1000, "s");
  checkCount("events after the lost token", await events(), edited);
  stage.figures.add("JVM, resident", await memoryMb([gateway.pid], "Rss"), "MB");
}

/** As much of Drive as a listing needs. The strict stand-in is with the tests. */
async function startDrive(count) {
  let token = 1;
  let edited = 0;
  let listedFrom = 0;
  let currentAt = 0;

  function answer({ pathname, searchParams }) {
    const page = Number(searchParams.get("pageToken"));
    switch (pathname.replace("/drive/v3", "")) {
      case "/token":
        return { access_token: "access", expires_in: 3600 };
      case "/about":
        return { user: { permissionId: "1" } };
      case "/drives":
        return { drives: [] };
      case "/changes/startPageToken":
        listedFrom = performance.now();
        return { startPageToken: String(token) };
      case "/changes":
        if (page !== token) {
          return undefined;
        }
        currentAt ||= performance.now();
        return { changes: [], newStartPageToken: String(token) };
      default: {
        const end = Math.min(count, page + Number(searchParams.get("pageSize")));
        const files = Array.from({ length: end - page }, (_, n) =>
          file(page + n, page + n < edited),
        );
        return { files, ...(end < count && { nextPageToken: String(end) }) };
      }
    }
  }

  const server = createServer((request, response) => {
    const body = answer(new URL(request.url, "http://127.0.0.1"));
    response.writeHead(body ? 200 : 410, { "content-type": "application/json" });
    response.end(JSON.stringify(body ?? {}));
  });
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  onCleanup(() => server.close());
  const tokenFile = join(await temporaryFolder(), "token.json");
  const grant = { client_id: "c", client_secret: "s", refresh_token: "r" };
  await writeFile(tokenFile, JSON.stringify({ ...grant, token_uri: `${url}/token` }));

  return {
    url,
    tokenFile,
    untilCurrent: () => waitUntil("the listing to end", () => currentAt > 0, PATIENCE_MS),
    listingMs: () => currentAt - listedFrom,
    editAndLoseToken(howMany) {
      edited = howMany;
      token++;
      currentAt = 0;
    },
  };
}

function file(number, isEdited) {
  const id = `1${String(number).padStart(43, "x")}`;
  return {
    id,
    name: `Minutes of the meeting number ${number}.pdf`,
    mimeType: "application/pdf",
    parents: [`0${String(number % 500).padStart(32, "f")}`],
    trashed: false,
    version: isEdited ? "8" : "7",
    createdTime: "2024-01-01T10:00:00.000Z",
    modifiedTime: isEdited ? "2024-03-01T10:00:00.000Z" : "2024-02-01T10:00:00.000Z",
    ownedByMe: true,
    owners: [ADA],
    lastModifyingUser: ADA,
    permissions: [{ type: "user" }],
    webViewLink: `https://drive.example/file/d/${id}/view`,
    size: "123456",
    capabilities: { canDownload: true },
  };
}
