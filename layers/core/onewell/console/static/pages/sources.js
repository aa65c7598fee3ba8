// The sources that the user may read: who owns each, when it was loaded, and how its files are read.

import { WELLS, get, may } from "../api.js";
import { empty, h, heading, link, muted, table } from "../dom.js";
import { time } from "../format.js";
import { href } from "../routes.js";

export async function sources() {
  const { results } = await get(`${WELLS}/source-summaries`);
  return h(
    "div.page",
    heading("Sources", "Only a source's owners, and admins, may write in its name."),
    h(
      "section.card",
      results.length
        ? table(["Source", "Owners", "Viewers", "Last loaded", "Latest whole list", "Remembers"], results.map(cells))
        : empty("No sources yet", "Loading a file makes one."),
    ),
  );
}

const cells = ({ name, acl, loaded, loadedAt, loadedBy, wholeList, remembered }) => [
  may("admin") ? link(href("rules", `source|${name}`), name) : name,
  groups(acl.owners),
  groups(acl.viewers),
  loadedAt ? [h("time", time(loadedAt)), h("small", loadedBy)] : muted(loaded ? "Not recorded" : "Not yet"),
  wholeList && h("time", wholeList.asOf.slice(0, 10)),
  choices(remembered).map((text) => h("div", text)),
];

const groups = (names) => names.map((name) => h("div", { title: name }, name.split("@")[0]));

const choices = ({ columns = {}, ...others }) => [
  ...Object.entries(columns).map(([column, header]) => `${column} = ${header}`),
  ...Object.entries(others).map(([name, value]) => `${name}: ${[value].flat().join(", ")}`),
];
