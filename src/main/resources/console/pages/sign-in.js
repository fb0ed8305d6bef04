import { ApiError, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { failure } from "../parts/blocks.js";
import { field, form, input } from "../parts/forms.js";
import { brand } from "../parts/shell.js";

const REFUSED = "The gateway refused that token.";

/** @param {() => void} enter @param {string} [message] */
export function signInPage(enter, message) {
  const box = input({
    type: "password",
    name: "token",
    required: true,
    autocomplete: "current-password",
  });
  const errorBox = h("div", {}, message && failure(message));

  async function submit() {
    const token = box.value.trim();
    try {
      await call("GET", "/me", { token });
    } catch (error) {
      // A TypeError means that the token has characters which a header cannot carry.
      const refused = error instanceof ApiError ? error.status === 401 : error instanceof TypeError;
      errorBox.replaceChildren(failure(refused ? REFUSED : error));
      box.select();
      return;
    }
    // The form may have been sent twice.
    if (!box.isConnected) return;
    session.begin(token);
    enter();
  }

  return h(
    "main",
    { class: "sign-in" },
    form(
      { class: "card" },
      submit,
      brand(),
      h("h1", {}, "Sign in to the console"),
      field("Token", box),
      errorBox,
      h("button", { type: "submit", class: "primary" }, "Sign in"),
      h(
        "p",
        { class: "muted" },
        ["Use your token from ", h("code", {}, "server.tokens"), ", or "],
        [h("code", {}, "server.admin_token"), ". If neither is set, the token is in the "],
        [h("code", {}, "admin-token"), " file "],
        "that the start-up log names. The console keeps the token for this tab only.",
      ),
    ),
  );
}
