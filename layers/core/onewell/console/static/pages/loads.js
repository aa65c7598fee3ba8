// Sending a file, following its load, earlier loads, and downloading the golden list.

import { WELLS, get, may, post, until } from "../api.js";
import { action } from "../controls.js";
import {
  badge,
  card,
  empty,
  failure,
  field,
  fill,
  h,
  heading,
  link,
  load,
  muted,
  progress,
  table,
} from "../dom.js";
import { counted, megabytes, number, time } from "../format.js";
import { checkForm } from "../parts/load-check.js";
import { holdButtons, holdCard } from "../parts/load-hold.js";
import { fileReport, loadReport } from "../parts/load-report.js";
import { asOneFile } from "../parts/load-shapefile.js";
import { loadPath, saveExport, upload } from "../parts/transfers.js";
import { forgetWells } from "../parts/well-list.js";
import { href } from "../routes.js";

const EXPORTS = [
  ["Golden wells", "golden-wells.csv", { entity: "Well" }],
  ["Golden wellbores", "golden-wellbores.csv", { entity: "Wellbore" }],
  ["Crosswalk", "crosswalk.csv", { crosswalk: true }],
];

const namesOf = ({ files }) => files.map((each) => each.file).join(", ") || "Snowflake share";

export async function loads({ id, query, signal }) {
  if (id) return oneLoad(await get(loadPath(id)), signal);
  return h(
    "div.page",
    heading("Loads", "Bring a source's wells in, and take the golden list out."),
    h(
      "div.columns",
      h(
        "div",
        may("editor")
          ? [sending(signal), card("The last 30 days", recent(query.cursor))]
          : h("section.card", empty("Loading needs the role editor", "You can still download what you may read.")),
      ),
      downloads(),
    ),
  );
}

function sending(signal) {
  const file = h("input", { type: "file", multiple: true, required: true });
  const source = h("input", { maxlength: 256, placeholder: "Named after the file" });
  const [button, state] = [h("button.primary", "Upload and check"), h("div")];

  async function onsubmit(event) {
    event.preventDefault();
    button.disabled = true;
    try {
      const chosen = await asOneFile([...file.files]);
      const show = (sent) =>
        fill(state, progress(`Sending… ${megabytes(sent)} of ${megabytes(chosen.size)}`, sent, chosen.size));
      const id = await upload(chosen, source.value.trim() || undefined, show);
      await post(`${loadPath(id)}/start`, { dryRun: true });
      if (!signal.aborted) location.hash = href("loads", id);
    } catch (error) {
      fill(state, failure(error));
    }
    button.disabled = false;
  }

  return card(
    "Load a file",
    h(
      "form.stack",
      { onsubmit },
      h(
        "div.fields.wide",
        field("File", file, "CSV, Excel, ZIP, a shapefile's files and more. You check it before anything is stored."),
        field("Source", source, "The system that it comes from. The same name updates that source's wells."),
      ),
      state,
      h("div.actions", button),
    ),
  );
}

function stateOf({ state, files }) {
  const rejected = files.reduce((sum, each) => sum + (each.rejected ?? 0), 0);
  if (state === "failed" || files.some((each) => each.refused))
    return badge("bad", state === "failed" ? "failed" : "refused");
  if (state === "held") return badge("warn", "held");
  if (state === "done") return rejected ? badge("warn", `${number(rejected)} rejected`) : badge("good", "done");
  return badge("info", { waiting: "not started", checked: "checked, not loaded" }[state] ?? state);
}

function recent(after) {
  const element = h("div");
  const refresh = () => load(element, () => recentLoads(after, refresh));
  refresh();
  return element;
}

async function recentLoads(after, refresh) {
  const { results, cursor } = await get(`${WELLS}/loads`, { cursor: after });
  const rows = results.map((each) => [
    link(href("loads", each.id), namesOf(each)),
    [stateOf(each), each.state === "held" && holdButtons(each, refresh)],
    each.rows > 0 && number(each.rows),
    each.startedBy,
    time(each.startedAt),
  ]);
  return [
    rows.length
      ? table(["File", "State", "Rows", "By", "Started"], rows)
      : !cursor && empty("No loads yet", "Those that you start, here or anywhere else, will be listed."),
    cursor && h("p", link(href("loads", "", { cursor }), "Earlier loads")),
  ];
}

const downloads = () =>
  card(
    "Download",
    h("p.muted", "CSV files of all that you may read. The crosswalk leads from each source's id to its golden well."),
    EXPORTS.map(([title, name, query]) => {
      const size = h("span");
      return action([title, size], () =>
        saveExport(name, query, (bytes) => fill(size, ` (${megabytes(bytes)})`)).finally(() => fill(size)),
      );
    }),
  );

function oneLoad(first, signal) {
  const path = loadPath(first.id);
  const [body, state] = [h("div.stack"), h("span")];

  const follow = () =>
    load(body, async () => {
      const ended = await until(signal, async () => {
        const now = await get(path);
        fill(state, stateOf(now));
        if (now.state !== "running") return now;
        const label = now.rows
          ? `Loading and mastering… ${number(now.rowsDone)} of ${counted(now.rows, "row")}`
          : "Reading the file…";
        fill(
          body,
          h("section.card", progress(label, now.rowsDone, now.rows), muted("This goes on if you leave the page.")),
        );
        forgetWells();
      });
      if (ended.state === "failed") return failure({ message: `The load failed: ${ended.error}` });
      if (ended.state === "done") return loadReport(ended);
      if (ended.state === "held") return [holdCard(ended, follow), ended.files.map(fileReport)];
      if (ended.state === "discarded") return empty("This load was discarded", "Nothing of it was stored.");
      if (ended.state === "checked")
        return ended.files.length === 1 ? checkForm(ended, start) : ended.files.map(fileReport);
      return empty("This load has not been started", link(href("loads"), "Send a file"));
    });

  async function start(options) {
    await post(`${path}/start`, options);
    forgetWells();
    follow();
  }

  follow();
  return h(
    "div.page",
    heading(namesOf(first), [state, ` ${first.startedBy}, ${time(first.startedAt)}`], link(href("loads"), "All loads")),
    body,
  );
}
