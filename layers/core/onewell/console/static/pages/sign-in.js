import { settings } from "../api.js";
import { action } from "../controls.js";
import { failure, field, fill, h } from "../dom.js";
import { leaveForIssuer } from "../oidc.js";
import { signIn } from "../session.js";

export function signInPage(problem, onSignedIn) {
  const { oidc } = settings;
  const notice = h("div", problem && failure(problem));
  const key = h("input", {
    type: "password",
    required: true,
    autofocus: !oidc,
    autocomplete: "off",
    placeholder: "ow_…",
  });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await signIn(key.value.trim());
      onSignedIn();
    } catch (error) {
      fill(notice, failure(error.status === 401 ? new Error("That key is not valid, or has been revoked.") : error));
    }
  }

  return h(
    "form.card.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    h("p.muted", "One golden record for every well."),
    notice,
    oidc?.problem && failure(new Error(`Single sign-on is not available: ${oidc.problem}`)),
    oidc?.client && action("Sign in with single sign-on", leaveForIssuer, { class: "primary" }),
    field("API key", key, ["To make one: ", h("code", "onewell key create --role steward")]),
    h("button", { class: !oidc?.client && "primary" }, "Sign in with the key"),
  );
}
