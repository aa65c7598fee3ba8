// After a dry run: how each of the file's columns was read and why, to correct before it is loaded.

import { settings } from "../api.js";
import { card, h, muted, suggestions, table } from "../dom.js";
import { capital } from "../format.js";

export const ID = "CHOSEN_ID";

const targetsIn = (text) => text.toUpperCase().split(/[\s,]+/).filter(Boolean);

/** Gives the `element`, and `chosen`, which gives the options `columns` and `keep`. `earlier` are the run's own. */
export function columnsCard({ columns, refused, remembered }, earlier) {
  const rows = columns.map(({ header, readAs, why, sample }, place) => {
    const wasKept = remembered?.keep?.includes(header);
    const isKept = wasKept || earlier.keep?.includes(header);
    const named = refused ? Object.keys(earlier.columns ?? {}).filter((to) => earlier.columns[to] === header) : readAs;
    const read = named.filter((to) => to !== ID && (!isKept || settings.columns.includes(to)));
    const input = h("input", {
      name: `column-${place}`,
      "aria-label": header,
      list: "columns",
      placeholder: named.includes(ID) ? "The row's id" : isKept ? named.join(", ") : "Not used",
      autocomplete: "off",
      size: 26,
      value: read.join(", "),
    });
    const keep = h("input", {
      type: "checkbox",
      name: `keep-${place}`,
      "aria-label": `Keep ${header}`,
      checked: isKept,
      disabled: wasKept,
      title: wasKept && "An earlier load of this source kept it",
    });
    return { header, read, input, keep, cells: [h("strong", header), sample, input, muted(capital(why)), keep] };
  });

  /** Only what the user changed is sent, since the source remembers it, and the rest may be read from several cells. */
  function chosen() {
    const changed = rows.filter(({ read, input }) => String(targetsIn(input.value)) !== String(read));
    const choices = { ...earlier.columns };
    for (const { read } of changed) for (const to of read) choices[to] = "";
    for (const row of changed)
      for (const to of targetsIn(row.input.value)) {
        const both = rows.filter(({ input }) => targetsIn(input.value).includes(to));
        if (both.length > 1) throw new Error(`Both “${both[0].header}” and “${both[1].header}” are set to ${to}.`);
        choices[to] = row.header;
      }
    return { columns: choices, keep: rows.filter(({ keep }) => keep.checked).map(({ header }) => header) };
  }

  const element = card(
    "Columns",
    h(
      "p.muted",
      "Say what each column holds, or keep one of your own in the golden record under its own name. ",
      "The others stay in the raw record. The source remembers what you change.",
    ),
    table(
      ["Header", "Sample", "Read as", refused ? "" : "Why", "Keep"],
      rows.map(({ cells }) => cells),
      { class: "file-columns" },
    ),
    suggestions("columns", settings.columns),
  );
  return { element, chosen };
}
