// A steward's decisions: asking for the reason, recording them, waiting for their effect, and undoing them.

import { CONSOLE, MASTERING, get, post, request, segment, settings, unless, until } from "../api.js";
import { action, ask, toast } from "../controls.js";
import { field, h, select, suggestions } from "../dom.js";
import { shown } from "../format.js";
import { refresh } from "../routes.js";
import { attributesOf, columnOf, worthShowing } from "./records.js";
import { forgetWells } from "./well-list.js";

const PATIENCE_MS = 20_000;
const TOGETHER = 49;

/** For each thing decided on this visit, the ids of its decisions. */
const undoable = [];
const reasons = new Set();

export function reasonField(autofocus) {
  const input = h("input", { name: "reason", list: "reasons", required: true, maxlength: 2000, autofocus });
  return [field("Reason", input, "Kept with the decision, under your name."), suggestions("reasons", [...reasons])];
}

export const declareSame = (recordIds, question) =>
  decide("The same", [h("p", question), reasonField(true)], "Join them", "Joined.", () => [
    { type: "same", recordIds },
  ]);

/** One decision for each of the others, since a single one would part those from each other too. */
export const declareDifferent = (id, others, question) =>
  decide("Different", [h("p", question), reasonField(true)], "Keep them apart", "Kept apart.", () =>
    others.map((other) => ({ type: "different", recordIds: [id, other] })),
  );

/** Pins a value on the golden record that holds the contributor. Without a path, the steward picks one. */
export function override(contributorId, golden, path) {
  const values = attributesOf(golden);
  const named = (each) => columnOf(each) ?? each;
  const current = new Map([...values].map(([each, value]) => [named(each), value]));
  const usual = [path ?? [], worthShowing([...values.keys()])].flat().map(named);
  const choices = [...new Set([...usual, ...(values.has("data.FacilityName") ? settings.columns : [])])].filter(canPin);
  const text = h("input", { name: "text", autocomplete: "off", autofocus: true });
  const attribute = select({ name: "attribute", onchange: suggest }, choices);

  function suggest() {
    const value = current.get(attribute.value);
    text.value = value == null ? "" : isPath(attribute.value) ? JSON.stringify(value) : shown(value);
  }

  suggest();
  const hint = "It stands until it is undone. Leave it empty to clear the value. A path under data takes JSON.";
  return decide(
    "Override a value",
    [field("Attribute", attribute), field("Value", text, hint), reasonField()],
    "Override",
    "Overridden.",
    async (form) => [{ type: "override", recordIds: [contributorId], ...(await pin(form)) }],
  );
}

/** Half a position means nothing: a whole one is pinned as data.SpatialLocation. Standard values are worked out. */
export const canPin = (name) => !/_(LATITUDE|LONGITUDE)$|(STANDARD|PARENT)_OPERATOR$|STANDARD_STATUS$|\[/.test(name);

const isPath = (name) => name.startsWith("data.");

async function pin({ attribute, text }) {
  if (!isPath(attribute)) return get(`${CONSOLE}/pin`, { column: attribute, text });
  try {
    return { attribute, value: JSON.parse(text || "null") };
  } catch {
    throw new Error("The value is not JSON. Text needs double quotes.");
  }
}

/** Asks, and records the decisions that `proposals` makes of the form: all of them, or none. */
export async function decide(title, content, verb, done, proposals) {
  const ids = [];
  const message = await ask(title, content, verb, async (form) => {
    const replies = [];
    try {
      for (const body of requestsFor(await proposals(form), form.reason)) {
        replies.push(await request("POST", `${MASTERING}/decisions`, { body }));
        const answer = await replies.at(-1).json();
        ids.push(...(answer.results ?? [answer]).map((each) => each.id));
      }
    } catch (error) {
      await Promise.all(ids.splice(0).map(takeBack));
      throw error;
    }
    reasons.add(form.reason);
    return settled(replies, done);
  });
  if (!message) return;
  undoable.push(ids);
  toast(
    message,
    action("Undo", () => undo(ids)),
  );
  refresh();
}

/** Separations go together: between two of them, the golden id could go to the record that is being split off. */
function requestsFor(proposals, reason) {
  const all = proposals.map((each) => ({ ...each, reason }));
  const apart = all.filter((each) => each.type === "different");
  const bodies = all.filter((each) => each.type !== "different");
  while (apart.length) bodies.push(apart.splice(0, TOGETHER));
  return bodies;
}

const takeBack = (id) => request("DELETE", `${MASTERING}/decisions/${segment(id)}`).catch(unless(404));

export async function undo(ids = undoable.at(-1)) {
  if (!ids) return toast("You have decided nothing on this visit. Earlier decisions are under Decisions.");
  const replies = (await Promise.all(ids.map(takeBack))).filter(Boolean);
  if (undoable.includes(ids)) undoable.splice(undoable.indexOf(ids), 1);
  toast(await settled(replies, "Undone."));
  refresh();
}

/** Mastering follows a decision in the background, and ends with a status under the reply's correlation id. */
async function settled(replies, done) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    for (const reply of replies) {
      const statusQuery = { correlationId: reply.headers.get("correlation-id"), stage: "WKE_SYNC" };
      await until(signal, async () => {
        const { results } = await post("api/status-processor/v1/status/query", { statusQuery, limit: 1000 });
        return results.some((each) => each.status !== "IN_PROGRESS");
      });
    }
    return done;
  } catch {
    return "Recorded. The golden records will follow shortly.";
  } finally {
    forgetWells();
  }
}
