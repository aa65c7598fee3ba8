// What answers the user: messages, buttons, dialogs and keys.

import { failure, fill, h } from "./dom.js";

export function toast(...content) {
  const close = h("button.plain", { "aria-label": "Dismiss", onclick: () => message.remove() }, "✕");
  const message = h("div", content, close);
  fill(document.getElementById("toast"), message);
  setTimeout(() => message.matches(":hover, :focus-within") || message.remove(), 10_000);
}

/** A button that is off while its work goes on, and says so if that fails. */
export function action(label, work, attributes = {}) {
  const button = h("button", { type: "button", ...attributes, onclick }, label);
  async function onclick() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      await work();
    } catch (error) {
      if (error.name !== "AbortError") toast(failure(error));
    }
    button.ariaDisabled = null;
  }
  return button;
}

/** An action that shows its key. */
export const keyed = (label, key, work, attributes) =>
  action([label, h("kbd", { "aria-hidden": true }, key)], work, { "aria-keyshortcuts": key, ...attributes });

/** A modal form. It stays open, with the error, until `submit` succeeds; then its result is the answer. */
export function ask(title, content, verb, submit) {
  const problem = h("div");
  const confirm = h("button.primary", verb);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = h("form", h("h2", title), content, problem, h("div.actions", cancel, confirm));
  const dialog = document.body.appendChild(h("dialog", { "aria-label": title }, form));
  dialog.showModal();
  form.querySelector("[autofocus]")?.select?.();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      if (!confirm.disabled) resolve();
    });
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      confirm.disabled = true;
      try {
        resolve(await submit(Object.fromEntries(new FormData(form))));
        dialog.close();
      } catch (error) {
        confirm.disabled = false;
        if (dialog.open) fill(problem, failure(error));
        else resolve(toast(failure(error)));
      }
    });
  });
}

/** Single keys, which do nothing while the user types or a dialog is open. */
export function shortcuts(signal, actions) {
  document.addEventListener(
    "keydown",
    (event) => {
      const busy =
        event.target.closest("input:not([type=radio]), textarea, select") || document.querySelector("dialog");
      if (busy || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      actions[event.key]();
    },
    { signal },
  );
}
