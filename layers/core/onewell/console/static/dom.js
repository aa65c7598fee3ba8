// Building elements. Text only ever becomes text nodes, so nothing that a user wrote is read as markup.

/** `h("a.button", {href, onclick}, "text", child)`. The attributes are optional, and empty children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.className += ` ${value}`;
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""),
  );
  return element;
}

export const link = (href, ...children) => h("a", { href }, children);
export const muted = (...children) => h("span.muted", children);
export const badge = (tone, text) => h(`span.badge.${tone}`, text);
export const card = (title, ...children) => h("section.card", h("h2", title), children);
export const field = (label, input, hint) => h("label.field", h("span", label), input, hint && h("small", hint));
export const empty = (title, ...advice) => h("div.empty", h("h2", title), h("p", advice));
export const loading = (text = "Loading…") => h("p.loading", { role: "status" }, text);

export const heading = (title, about, ...actions) =>
  h("div.heading", h("div", h("h1", title), about && h("p.muted", about)), h("div.actions", actions));

export const figures = (named) =>
  h(
    "dl.figures",
    Object.entries(named).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

export const progress = (label, done, total) =>
  h("label.progress", label, h("progress", total ? { value: done, max: total } : {}));

export const select = (attributes, choices, chosen) =>
  h(
    "select",
    attributes,
    choices.map((choice) => {
      const [value, label] = Array.isArray(choice) ? choice : [choice, choice];
      return h("option", { value, selected: value === chosen }, label);
    }),
  );

export const suggestions = (id, values) =>
  h(
    "datalist",
    { id },
    values.map((value) => h("option", { value })),
  );

/** Each row is a `tr`, or an array with the content of its cells. */
export function table(headings, rows, attributes = {}) {
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((each) => h("th", { scope: "col" }, each)),
    ),
  );
  const body = rows.map((row) =>
    Array.isArray(row)
      ? h(
          "tr",
          row.map((cell) => h("td", cell)),
        )
      : row,
  );
  return h("div.scrolls", h("table", attributes, head, h("tbody", body)));
}

export function failure(error, retry) {
  return h(
    "div.failure",
    { role: "alert" },
    h("span", error.message),
    retry && h("button", { onclick: retry }, "Try again"),
  );
}

const latest = new WeakMap();

/** Fills an element with what `make` gives, showing meanwhile that it loads. Only the latest call counts. */
export async function load(element, make) {
  const turn = {};
  latest.set(element, turn);
  element.setAttribute("aria-busy", "true");
  if (!element.hasChildNodes()) fill(element, loading());
  const content = await make().catch((error) => failure(error, () => load(fill(element), make)));
  if (latest.get(element) === turn) fill(element, content).removeAttribute("aria-busy");
}

/** An element that fills itself. */
export function later(make) {
  const element = h("div");
  load(element, make);
  return element;
}
