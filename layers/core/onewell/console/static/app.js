// Starts the console, and shows the page that the address names.

import { session } from "./api.js";
import { empty, fill, h, link, load, muted, select } from "./dom.js";
import { decisions } from "./pages/decisions.js";
import { deliveries } from "./pages/deliveries.js";
import { delivery } from "./pages/delivery.js";
import { loads } from "./pages/loads.js";
import { record } from "./pages/record.js";
import { review } from "./pages/review.js";
import { rules } from "./pages/rules.js";
import { signInPage } from "./pages/sign-in.js";
import { sources } from "./pages/sources.js";
import { wells } from "./pages/wells.js";
import { forgetWells } from "./parts/well-list.js";
import { current, href } from "./routes.js";
import { choosePartition, followSignOut, forgetCredential, invitation, resume, signOut } from "./session.js";

/** A page is an async function of `{id, query, signal}` that gives its content. The signal tells it to stop. */
const PAGES = { wells, record, review, decisions, rules, loads, sources, deliveries, delivery };
const TABS = {
  wells: "Wells",
  review: "Review",
  rules: "Rules and mappings",
  loads: "Loads",
  sources: "Sources",
  deliveries: "Deliveries",
};
const TAB_OF = { record: "wells", decisions: "review", delivery: "deliveries" };

const [header, main] = ["header", "main"].map((tag) => document.querySelector(tag));
const brand = () => h("span.brand", h("img", { src: new URL("logo.svg", import.meta.url), alt: "" }), "onewell");
const lost = async () => empty("There is no such page", link(href("wells"), "Go to the wells"));
let visit = new AbortController();

async function show(problem) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(header, brand());
  await load(fill(main), async () => {
    if (!session.credential) return signInPage(problem, show);
    const { page, ...address } = current();
    fill(header, brand(), navigation(TAB_OF[page] ?? page), account());
    return (Object.hasOwn(PAGES, page) ? PAGES[page] : lost)({ ...address, signal });
  });
  if (signal.aborted) return;
  document.title = [main.querySelector("h1")?.textContent, "onewell"].filter(Boolean).join(" · ");
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

const navigation = (tab) =>
  h(
    "nav",
    { "aria-label": "Pages" },
    Object.entries(TABS).map(([page, title]) =>
      h("a", { href: href(page), "aria-current": page === tab && "page" }, title),
    ),
  );

function account() {
  const { email, role, partition, partitions } = session;
  const choice = { "aria-label": "Partition", onchange: (event) => choosePartition(event.target.value) };
  return h(
    "div.account",
    partitions.length > 1 && select(choice, partitions, partition),
    h("span", email, " ", muted(role)),
    h("button.plain", { onclick: signOut }, "Sign out"),
  );
}

function expire() {
  if (!session.credential) return;
  forgetCredential();
  forgetWells();
  show(new Error("Your sign-in has ended."));
}

addEventListener("hashchange", () => (invitation() ? location.reload() : show()));
addEventListener("signedout", expire);
for (const type of ["storage", "pageshow"]) addEventListener(type, followSignOut);
resume().then(() => show(), show);
