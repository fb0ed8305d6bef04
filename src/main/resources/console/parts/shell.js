import { h, update } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { releaseRow } from "../lib/pointer.js";
import { href } from "../lib/route.js";
import { mayOpen, session } from "../lib/session.js";
import { status } from "../lib/status.js";
import { notices } from "./actions.js";
import { badge, empty } from "./blocks.js";

const SECTIONS = new Map([
  ["", "Overview"],
  ["sources", "Sources"],
  ["windows", "Windows"],
  ["watches", "Watches"],
  ["live", "Events"],
  ["sinks", "Sinks"],
  ["playground", "Playground"],
  ["audit", "Audit"],
]);

export function brand() {
  return h("span", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "Lull");
}

/** The header, banner and notices around every page. @param {() => void} signOut */
export function shell(signOut) {
  const nav = h("nav", { "aria-label": "Main" });
  const connection = h("span", { class: "connection" });
  const banner = h("div", { class: "banner", role: "alert" });
  const main = h("main", {}, empty("Connecting…"));
  const leave = h("button", { type: "button", onclick: signOut }, "Sign out");
  return {
    element: h("div", {}, h("header", {}, brand(), nav, connection, leave), banner, main, notices),

    /** @param {string} section @param {HTMLElement} page */
    show(section, page) {
      const links = [...SECTIONS]
        .filter(([path]) => mayOpen(path))
        .map(([path, name]) =>
          h("a", { href: href(path), "aria-current": path === section && "page" }, name),
        );
      update(nav, links);
      document.querySelector("dialog")?.close();
      releaseRow();
      main.replaceChildren(page);
      scrollTo(0, 0);
      // Screen readers notice no change of page unless the focus moves.
      const title = page.querySelector("h1");
      title?.focus({ preventScroll: true });
      document.title = `${title?.textContent} · Lull`;
    },

    /** @param {string | null} connectionError */
    showConnection(connectionError) {
      update(
        banner,
        connectionError && `Reconnecting, so figures may be out of date. ${connectionError}`,
      );
      update(
        connection,
        connectionError ? badge("Not connected", "bad") : [callerName(), nodesLink()],
      );
    },
  };
}

function callerName() {
  const { name, role } = session.caller;
  return h("small", {}, name === role ? name : `${name} · ${role}`);
}

function nodesLink() {
  const nodes = counted(status.nodes, "node");
  const label =
    status.differences.length > 0 ? badge(`${nodes} differ`, "warn") : badge(nodes, "good");
  return h("a", { href: href("nodes") }, label);
}
