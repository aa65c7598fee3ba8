// Whether each dataset arrived whole, on time and sound, day by day.

import { DATASETS, get, may, post } from "../api.js";
import { action, ask } from "../controls.js";
import { card, empty, field, fill, h, heading, link, muted, select, table } from "../dom.js";
import { counted, number } from "../format.js";
import { alertTable } from "../parts/alerts.js";
import { heatMap } from "../parts/heat-map.js";
import { href, refresh } from "../routes.js";

const DAYS = 28;
const MOST_ROWS = 100;
const MOST_ALERTS = 100;
const WELL_LOADS = ".WELLS.HEADERS";

const shifted = (day, by) => new Date(Date.parse(day) + by * 86_400_000).toISOString().slice(0, 10);
const every = (path, query) => get(`${DATASETS}/${path}`, { _limit: -1, ...query });

export async function deliveries({ query }) {
  const [datasets, known, alerts, todays] = await Promise.all([
    every("info", { _project: "name" }),
    every("allds", { _project: "name", source: "private" }),
    get(`${DATASETS}/alert`, { status: "open", _sort: "-timestamp", _limit: MOST_ALERTS }),
    every("delivery", { _distinct: "ondate" }),
  ]);
  const today = todays.sort().at(-1) ?? new Date().toISOString().slice(0, 10);
  const monitored = new Set(datasets.map((each) => each._id));
  const sources = known.map((each) => each._id).filter((id) => id.endsWith(WELL_LOADS) && !monitored.has(id));
  const advice = sources.length
    ? "Give a source a deadline, below."
    : "Load a source's wells, or save a feed and its datasets with onewell apply.";
  const alertCount = alerts.length < MOST_ALERTS ? number(alerts.length) : `the latest ${MOST_ALERTS}`;
  return h(
    "div.page",
    heading("Deliveries", "Did each dataset arrive whole, on time and sound?"),
    datasets.length
      ? await scores(datasets, query.to ?? today, today)
      : h("section.card", empty("No datasets are monitored yet", advice)),
    datasets.length > 0 &&
      card(["Open alerts ", muted(alertCount)], alerts.length ? alertTable(alerts) : muted("Nothing needs attention.")),
    sources.length > 0 &&
      card(
        "Well sources without a deadline",
        table(
          ["Dataset", ""],
          sources.map((id) => [id, may("admin") && action("Set a deadline", () => setDeadline(id))]),
        ),
      ),
  );
}

async function scores(datasets, last, today) {
  const days = Array.from({ length: DAYS }, (_, place) => shifted(last, place + 1 - DAYS));
  const lists = await Promise.all(
    days.map((day) => every(`delivery/${day}`, { _project: "dsid,ondate,score,status,complete,qualityStatus" })),
  );
  const byId = new Map(lists.flat().map((each) => [each._id, each]));
  const filter = h("input", {
    type: "search",
    placeholder: "Filter datasets",
    "aria-label": "Filter datasets",
    oninput: draw,
  });
  const grid = h("div.stack");

  function draw() {
    const fitting = datasets.filter(({ _id, name }) =>
      `${_id} ${name}`.toLowerCase().includes(filter.value.trim().toLowerCase()),
    );
    fill(
      grid,
      fitting.length ? heatMap(fitting.slice(0, MOST_ROWS), days, byId) : muted("No dataset fits."),
      fitting.length > MOST_ROWS &&
        muted(`The first ${MOST_ROWS} of ${counted(fitting.length, "dataset")}; filter to see others.`),
    );
  }

  draw();
  const step = (by, label) => link(href("deliveries", "", { to: shifted(last, by) }), label);
  return card(
    ["Scores ", muted(`${days[0]} to ${last}`)],
    h("div.row", filter, h("div.options", step(-DAYS, "← Earlier"), last < today && step(DAYS, "Later →"))),
    grid,
  );
}

async function setDeadline(dsid) {
  const feed = dsid.slice(0, dsid.lastIndexOf("."));
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const form = [
    h("p", `A day without a load of ${dsid} will raise an alert.`),
    field(
      "Due on",
      select({ name: "calendar" }, [
        ["BUSINESS", "Monday to Friday"],
        ["DAILY", "Every day"],
      ]),
    ),
    field("Late after", h("input", { name: "late", type: "time", value: "09:00", required: true }), zone),
  ];
  if (
    await ask("Set a deadline", form, "Monitor it", (chosen) =>
      post(`${DATASETS}/feed`, { _id: feed, timezone: zone, ...chosen }),
    )
  )
    refresh();
}
