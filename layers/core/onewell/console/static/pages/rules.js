// Match rules, merge rules, mappings and source documents: editing, previewing and applying them.

import { CONSOLE, MASTERING, WELLS, get, may, post, segment, session, until } from "../api.js";
import { action, ask } from "../controls.js";
import { badge, fill, h, heading, load, progress } from "../dom.js";
import { byName, capital, counted, number } from "../format.js";
import { Editor } from "../parts/editor.js";
import { previewReport } from "../parts/preview.js";
import { trial } from "../parts/trial.js";
import { forgetWells } from "../parts/well-list.js";
import { href, note, refresh } from "../routes.js";

const KIND = "osdu:wks:master-data--Well:1.*.*";
const TYPES = {
  match: {
    title: "Match rules",
    about: "Which records describe the same thing. Rules for a source replace the shipped ones for its records.",
    blank: { kind: KIND, source: "", matchRules: [{ priority: 1, matchKeys: [{ matchKey: "data.FacilityName" }] }] },
  },
  merge: {
    title: "Merge rules",
    about: "Which source's value wins, attribute by attribute.",
    blank: {
      kind: KIND,
      mergeRules: [{ attribute: "data.*", rules: [{ priorities: ["first source", "second source"] }] }],
    },
  },
  mapping: {
    title: "Mappings",
    about: "How raw records are rebuilt in the OSDU structure.",
    blank: {
      sourceSchemaKind: "acme:corp:well:1.*.*",
      targetSchemaKind: KIND,
      mappings: [
        {
          identifier: "name",
          operations: [
            { type: "COPY", sourceProperty: "data.name", targetProperty: "data.FacilityName" },
            { type: "CONSTANT", sourceProperty: "acme", targetProperty: "data.Source" },
          ],
        },
      ],
    },
  },
  source: {
    title: "Sources",
    about: "What a source's rows do not say: crs, depthUnit, dateOrder, columns, acl and more.",
    blank: { source: "" },
  },
};

/** Unsaved text outlives a visit to another page, a reload and an expired sign-in. */
const draftKey = (id) => `onewell.draft|${session.email}|${session.partition}|${id}`;
const readDocuments = async () => (await get(`${CONSOLE}/documents`)).results;
const wellsFirst = (one, other) =>
  other.subject.startsWith("Well") - one.subject.startsWith("Well") ||
  byName(one.subject, other.subject) ||
  (one.source === "system") - (other.source === "system");

export async function rules({ id, signal }) {
  const documents = (await readDocuments()).sort(wellsFirst);
  const blanks = Object.entries(TYPES).map(([type, { blank }]) => ({
    id: `new-${type}`,
    type,
    subject: "New",
    text: JSON.stringify(blank, null, 2),
  }));
  const chosen =
    [...documents, ...blanks].find((each) => each.id === id) ?? documents.find((each) => each.type === "match");
  const list = h("div.results", index(documents, chosen.id));

  /** A document is known by its content, so saving may have made another one. */
  async function onSaved() {
    const now = (await readDocuments()).sort(wellsFirst);
    const saved = now.find((each) => !documents.some((old) => old.id === each.id && old.text === each.text)) ?? chosen;
    if (!signal.aborted) note("rules", saved.id);
    documents.splice(0, Infinity, ...now);
    fill(list, index(now, saved.id));
    return saved;
  }

  return h("div.split", h("aside", list), h("div.stage", workbench(chosen, onSaved, signal)));
}

const index = (documents, chosenId) =>
  Object.entries(TYPES)
    .filter(([type]) => type !== "source" || may("admin"))
    .map(([type, { title }]) => [
      h(
        "div.row",
        h("h2", title),
        may("admin") && h("a", { href: href("rules", `new-${type}`), "aria-label": `New: ${title}` }, "New"),
      ),
      h(
        "ul.list.tight",
        { "aria-label": title },
        documents.filter((each) => each.type === type).map((each) => entry(each, chosenId)),
      ),
    ]);

function entry({ id, subject, source }, chosenId) {
  const attributes = { href: href("rules", id), "aria-current": id === chosenId };
  return h("li", h("a", attributes, h("strong", subject), h("small", source)));
}

function workbench(opened, onSaved, signal) {
  const { type } = opened;
  const { title, about } = TYPES[type];
  const [outcome, state, name] = [h("div", { "aria-live": "polite" }), h("span"), h("span")];
  const editor = new Editor(title, sessionStorage.getItem(draftKey(opened.id)) ?? opened.text, {
    readonly: !may("admin"),
    onedit,
  });

  function onedit(text) {
    if (text === opened.text) sessionStorage.removeItem(draftKey(opened.id));
    else sessionStorage.setItem(draftKey(opened.id), text);
    fill(name, `${title}: ${[opened.subject, opened.source].filter(Boolean).join(" from ")}`);
    fill(state, text !== opened.text && [badge("warn", "Not applied"), action("Discard", discard, { class: "plain" })]);
    outcome.querySelector(".figures")?.closest(".card").classList.add("stale");
  }

  function discard() {
    onedit(opened.text);
    refresh();
  }

  /** Sends the text. A refusal goes to the editor, and gives nothing. */
  async function send(path, body, prefix) {
    try {
      return await post(path, body);
    } catch (error) {
      if (error.status !== 400) throw error;
      editor.refuse(error, prefix);
    }
  }

  const follow = (id, label) =>
    until(signal, async () => {
      const job = await get(`${MASTERING}/jobs/${segment(id)}`);
      if (job.state === "failed") throw new Error(job.error);
      const count = job.records ? ` ${number(job.recordsDone)} of ${counted(job.records, "record")}` : "";
      fill(outcome, h("section.card", progress(`${label}…${count}`, job.recordsDone, job.records)));
      return job.state === "done" && job;
    });

  async function preview() {
    const started = editor.ready() && (await send(`${MASTERING}/preview`, editor.text));
    if (started)
      await load(outcome, async () => previewReport((await follow(started.correlationId, "Previewing")).result));
  }

  async function apply() {
    const effect =
      type === "source"
        ? "A field that is left out keeps its value, and null resets one."
        : "It replaces any document for the same kind or source.";
    const question = `${effect} The golden records change at once.`;
    if (!editor.ready() || !(await ask("Apply this document?", h("p", question), "Apply", () => true))) return;
    const { text } = editor;
    const [saved] = (await send(`${WELLS}/apply`, `[${text}]`, "[0]"))?.results ?? [];
    if (!saved) return;
    sessionStorage.removeItem(draftKey(opened.id));
    const stored = await onSaved();
    // What is stored of a source may have more fields than were sent.
    if (type === "source" && stored.type === type && editor.text === text) editor.text = stored.text;
    opened = type === "source" ? stored : { ...stored, text };
    onedit(editor.text);
    await load(outcome, async () => {
      const job = saved.changed && (await follow(saved.job, "Applying").finally(forgetWells));
      return h(
        "p.success",
        job
          ? `${capital(saved.summary)}. Applied to ${counted(job.recordsAffected, "record")}; ` +
              `${counted(job.mastersChanged, "golden record")} changed.`
          : "This is what was already saved.",
      );
    });
  }

  onedit(editor.text);
  const buttons = [
    ["match", "merge"].includes(type) && action("Preview", preview),
    action("Apply", apply, { class: "primary" }),
  ];
  return h(
    "div.page",
    heading(
      name,
      may("admin") ? about : `${about} Changing them needs the role admin.`,
      state,
      may("admin") && buttons,
    ),
    h("div.bench", editor.element, h("div", outcome, type === "mapping" && may("admin") && trial(editor))),
  );
}
