// Alerts about deliveries, the gravest first.

import { DATASETS, may, post } from "../api.js";
import { action, ask } from "../controls.js";
import { badge, field, h, link, muted, table } from "../dom.js";
import { byName, time } from "../format.js";
import { href, refresh } from "../routes.js";

const TONES = { critical: "bad", high: "bad", medium: "warn", low: "info" };
const rank = ({ impact }) => Object.keys(TONES).indexOf(impact);

export const alertTable = (alerts) =>
  table(
    ["Impact", "Delivery", "Message", "Raised", ""],
    alerts
      .toSorted((one, other) => rank(one) - rank(other) || byName(other.timestamp, one.timestamp))
      .map((alert) => [
        badge(TONES[alert.impact], alert.impact),
        [link(href("delivery", `${alert.dsid}:${alert.ondate}`), alert.dsid), h("small", alert.ondate)],
        alert.message,
        h("time", time(alert.timestamp)),
        alert.status === "open" ? may("editor") && action("Close", () => close(alert)) : muted("closed"),
      ]),
  );

async function close({ _id, message }) {
  const reason = field(
    "Reason",
    h("input", { name: "reason", required: true, maxlength: 500, autocomplete: "off", autofocus: true }),
  );
  const send = (form) => post(`${DATASETS}/alert`, { _id, status: "closed", reason: form.reason });
  if (await ask("Close this alert", [h("p", message), reason], "Close it", send)) refresh();
}
