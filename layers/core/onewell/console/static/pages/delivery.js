// One dataset on one day: its counts, checks, alerts and timeline.

import { DATASETS, get, segment } from "../api.js";
import { badge, card, figures, h, heading, link, muted, table } from "../dom.js";
import { byName, counted, number, shown, time } from "../format.js";
import { alertTable } from "../parts/alerts.js";
import { href } from "../routes.js";

const TONES = {
  loaded: "good",
  valid: "good",
  late: "warn",
  partial: "warn",
  warning: "warn",
  missing: "bad",
  failed: "bad",
  fatal: "bad",
  severe: "bad",
};
const MOST_LINES = 500;

const state = (name) => badge(TONES[name] ?? "info", name);
const duration = (minutes) =>
  minutes < 60 ? `${minutes} min` : `${number(Math.floor(minutes / 60))} h ${minutes % 60} min`;

export async function delivery({ id }) {
  const record = await get(`${DATASETS}/delivery/${segment(id)}`);
  const { dsid, ondate, timings, issues, corrections } = record;
  const alerts = await get(`${DATASETS}/alert`, { dsid, ondate });
  const checks = [...latestChecks("Completeness", record.expectedChecks), ...latestChecks("Quality", record.checks)];
  return h(
    "div.page",
    heading(
      `${dsid} on ${ondate}`,
      [state(record.status), " ", record.statusinfo],
      link(href("deliveries"), "All deliveries"),
    ),
    h(
      "section.card",
      figures({
        Score: record.score ? `${record.score} of 4` : "Holiday",
        "Due from": timings.expected ?? "–",
        "Late after": timings.late ?? "–",
        Loaded: timings.loaded ?? "Not yet",
        "Late by": timings.late_delta ? duration(timings.late_delta) : "–",
        Quality: state(record.qualityStatus),
      }),
      issues.map((issue) => h("p.warning", issue)),
    ),
    alerts.length > 0 && card("Alerts", alertTable(alerts)),
    h(
      "div.columns.even",
      card("Timeline", timeline(record.timeline)),
      h(
        "div",
        card("Checks", checks.length ? table(["Check", "Result", "Failures"], checks) : muted("No checks have run.")),
        card("Counts", counts(record)),
        corrections.length > 0 &&
          card(
            "Corrections",
            table(
              ["Event", "Property", "Was", "Now"],
              corrections
                .slice(-MOST_LINES)
                .map((each) => [each.event, each.property, shown(each.old), shown(each.new)]),
            ),
          ),
      ),
    ),
  );
}

function counts({ expected, actual }) {
  const types = [...new Set(["*", ...Object.keys({ ...expected, ...actual })])];
  return table(
    ["Of", "Expected", "Arrived"],
    types.map((type) => {
      const [least, arrived] = [expected[type], actual[type] ?? 0];
      return [
        type === "*" ? "All" : type,
        least === undefined ? muted("–") : number(least),
        [number(arrived), " ", arrived < least && badge("warn", "short")],
      ];
    }),
  );
}

function latestChecks(purpose, runs) {
  const latest =
    Object.values(runs)
      .toSorted((one, other) => byName(one.timestamp, other.timestamp))
      .at(-1) ?? {};
  return Object.entries(latest)
    .filter(([, result]) => result?.ScriptReturnStatus)
    .map(([name, result]) => [
      [name, h("small", purpose)],
      state(result.ScriptReturnStatus),
      result.failures?.map((text) => h("div", text)),
    ]);
}

/** A line is its time, level, origin and phase, and then the message. */
function timeline(lines) {
  const entries = lines.slice(-MOST_LINES).map((line) => {
    const [instant, level, origin, phase, ...words] = line.split(" ");
    return h(
      "li",
      h("time", `${time(instant.replace("[UTC]", ""))} · ${phase} · ${origin}`),
      h("p", level !== "info" && [state(level), " "], words.join(" ")),
    );
  });
  return [
    lines.length > MOST_LINES && muted(`The last ${MOST_LINES} of ${counted(lines.length, "line")}.`),
    h("ol.timeline", entries),
  ];
}
