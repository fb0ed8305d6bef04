import { onRefused } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { followPointer } from "./lib/pointer.js";
import { currentRoute } from "./lib/route.js";
import { mayOpen, session } from "./lib/session.js";
import { followStatus, onStatus } from "./lib/status.js";
import { auditPage } from "./pages/audit.js";
import { deadLettersPage } from "./pages/dead-letters.js";
import { rejectedPage, releasedPage } from "./pages/events.js";
import { findPage } from "./pages/find.js";
import { journeyPage } from "./pages/journey.js";
import { livePage } from "./pages/live.js";
import { nodesPage } from "./pages/nodes.js";
import { overviewPage } from "./pages/overview.js";
import { playgroundPage } from "./pages/playground.js";
import { quarantinedPage } from "./pages/quarantined.js";
import { signInPage } from "./pages/sign-in.js";
import { sinkPage } from "./pages/sink.js";
import { sinksPage } from "./pages/sinks.js";
import { sourcesPage } from "./pages/sources.js";
import { watchesPage } from "./pages/watches.js";
import { windowsPage } from "./pages/windows.js";
import { pressButtonsOnce } from "./parts/actions.js";
import { empty, heading } from "./parts/blocks.js";
import { shell } from "./parts/shell.js";

/** @import { Page } from "./lib/types.js" */

/** @type {Map<string, [section: string, page: Page]>} */
const PAGES = new Map([
  ["", ["", overviewPage]],
  ["find", ["", findPage]],
  ["nodes", ["", nodesPage]],
  ["sources", ["sources", sourcesPage]],
  ["windows", ["windows", windowsPage]],
  ["quarantined", ["windows", quarantinedPage]],
  ["watches", ["watches", watchesPage]],
  ["live", ["live", livePage]],
  ["released", ["live", releasedPage]],
  ["rejected", ["live", rejectedPage]],
  ["event", ["live", journeyPage]],
  ["sinks", ["sinks", sinksPage]],
  ["sink", ["sinks", sinkPage]],
  ["dead", ["sinks", deadLettersPage]],
  ["playground", ["playground", playgroundPage]],
  ["audit", ["audit", auditPage]],
]);

/** @type {Page} */
const missingPage = () => [heading("No such page"), empty("The console has nothing here.")];

/** @type {Page} */
const forbiddenPage = () => [
  heading("Not for this role"),
  empty(
    "A monitor sees status and counts",
    "This page shows events, so it needs a viewer's token.",
  ),
];

let signedIn = new AbortController();

/** @param {string} [message] */
function signOut(message) {
  signedIn.abort();
  session.end();
  document.title = "Sign in · Lull";
  document.body.replaceChildren(signInPage(enter, message));
  document.querySelector("input")?.focus();
}

async function enter() {
  signedIn = new AbortController();
  const { signal } = signedIn;
  const frame = shell(() => signOut());
  document.body.replaceChildren(frame.element);
  await followStatus(signal, frame.showConnection);
  if (signal.aborted) return;

  let visit = new AbortController();
  const navigate = () => {
    visit.abort();
    visit = new AbortController();
    const { path, query } = currentRoute();
    const [section, page] = PAGES.get(path) ?? [path, missingPage];
    const allowed = mayOpen(path) || page === missingPage ? page : forbiddenPage;
    frame.show(section, h("div", { class: "page" }, allowed(query, visit.signal)));
  };
  signal.addEventListener("abort", () => visit.abort());
  addEventListener("hashchange", navigate, { signal });
  // The page is drawn now, and again if a reload of the gateway gives the token another role.
  let role = "";
  onStatus(signal, () => {
    if (role === session.caller.role) return;
    role = session.caller.role;
    navigate();
  });
}

pressButtonsOnce();
followPointer();
onRefused(() => signOut("The gateway no longer accepts that token. Sign in again."));
if (session.token() === null) {
  signOut();
} else {
  enter();
}
