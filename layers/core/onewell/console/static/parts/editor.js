// A text area for JSON, with line numbers, that marks the line an error is about.

import { failure, fill, h } from "../dom.js";
import { lineOfPath, lineOfSyntaxError } from "./json-place.js";

export class Editor {
  #area;
  #gutter = h("pre.gutter", { "aria-hidden": true });
  #mark = h("div.mark", { hidden: true });
  #problem = h("div");

  constructor(label, text, { readonly, onedit } = {}) {
    const oninput = () => {
      this.#check();
      onedit?.(this.text);
    };
    this.#area = h("textarea", { "aria-label": label, spellcheck: "false", wrap: "off", readonly, oninput }, text);
    this.element = h("div", h("div.editor", h("div.sheet", this.#mark, this.#gutter, this.#area)), this.#problem);
    this.#check();
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#check();
  }

  /** Whether the text is JSON. If it is not, the user is taken to the fault. */
  ready() {
    const valid = this.#check();
    if (!valid) this.#reveal();
    return valid;
  }

  /** Shows the API's refusal, whose path starts with `prefix`, at its line. */
  refuse(error, prefix = "") {
    const message = error.message.startsWith(prefix)
      ? error.message.slice(prefix.length).replace(/^[.:] ?/, "")
      : error.message;
    this.#show(message, this.#check() ? lineOfPath(this.text, message) : undefined);
    this.#reveal();
  }

  #check() {
    const lines = this.text.split("\n");
    this.#gutter.textContent = lines.map((_, place) => place + 1).join("\n");
    this.#area.rows = lines.length;
    this.#area.cols = lines.reduce((most, line) => Math.max(most, line.length + 2), 0);
    try {
      JSON.parse(this.text);
      this.#show();
      return true;
    } catch (error) {
      this.#show(
        `not JSON: ${error.message.split(/ in JSON at|, (\.\.\.)?"/)[0]}`,
        lineOfSyntaxError(this.text, error.message),
      );
      return false;
    }
  }

  #show(message, line) {
    this.#area.ariaInvalid = message ? "true" : null;
    this.#mark.hidden = !line;
    this.#mark.style.setProperty("--line-number", line ?? 1);
    fill(this.#problem, message && failure({ message: line ? `Line ${line}, ${message}` : message }));
  }

  #reveal() {
    if (this.#mark.hidden) return;
    const before = this.text.split("\n").slice(0, this.#mark.style.getPropertyValue("--line-number") - 1);
    const start = before.reduce((length, line) => length + line.length + 1, 0);
    this.#area.setSelectionRange(start, start);
    this.#area.focus({ preventScroll: true });
    this.#mark.scrollIntoView({ block: "center", container: "nearest" });
  }
}
