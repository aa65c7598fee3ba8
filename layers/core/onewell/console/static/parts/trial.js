// Tries the mapping in an editor on a record, and stores nothing.

import { STORAGE, get, post, segment } from "../api.js";
import { action } from "../controls.js";
import { card, fill, h, load } from "../dom.js";
import { Editor } from "./editor.js";

const BLANK = { data: { name: "SMITH 1H" } };

export function trial(definition) {
  const [holder, result] = [h("div.short"), h("div")];
  let sample;

  function use(record) {
    sample = new Editor("Record", JSON.stringify(record, null, 2));
    fill(holder, sample.element);
  }

  async function useStored() {
    if (!definition.ready()) return;
    const kind = String(JSON.parse(definition.text).sourceSchemaKind);
    const fitting = (await get(`${STORAGE}/query/kinds`)).results.find((each) => fits(kind, each));
    const [id] = fitting ? (await get(`${STORAGE}/query/records`, { kind: fitting, limit: 1 })).results : [];
    if (!id) throw new Error(`No record of the kind ${kind} is stored.`);
    const { data, meta, tags } = await get(`${STORAGE}/records/${segment(id)}`);
    use({ kind: fitting, data, meta, tags });
  }

  async function run() {
    if (!definition.ready() || !sample.ready()) return;
    await load(result, async () => {
      try {
        return outcome(
          await post("api/mapping/v1/try", `{"definition": ${definition.text}, "record": ${sample.text}}`),
        );
      } catch (error) {
        if (error.status !== 400) throw error;
        if (error.message.startsWith("record")) sample.refuse(error, "record");
        else definition.refuse(error, "definition");
      }
    });
  }

  use(BLANK);
  return card(
    "Try it on a record",
    holder,
    h("div.actions", action("Use a stored record", useStored), action("Try the mapping", run)),
    result,
  );
}

function fits(pattern, kind) {
  const [wanted, parts] = [pattern, kind].map((text) => text.split(/[:.]/));
  return wanted.every((part, place) => part === "*" || part === parts[place]);
}

const outcome = ({ record, warnings, clipped }) => [
  warnings.map((warning) => h("p.warning", `Warning: ${warning}`)),
  h("h3", "The WKS record's data"),
  h("pre.output", { tabindex: 0 }, JSON.stringify(record.data, null, 2)),
  clipped.length > 0 && [
    h("h3", "Read by no operation"),
    h(
      "p",
      clipped.map((path) => [h("code", path), " "]),
    ),
  ],
];
