// The overlay's list of where the bytes go. The client counts them only while the list is open.

import { byId, element, styled } from "../dom.js";
import { brief } from "./format.js";

/** @import {Client, Stats} from "../../net/index.js" */

const USES_SHOWN = 8;

/** @type {(client: Client, stats: Stats) => void} */
export function showTraffic(client, { traffic }) {
  const { open } = /** @type {HTMLDetailsElement} */ (byId("traffic").parentElement);
  if (open !== client.settings.countTraffic) client.tune({ countTraffic: open });
  const total = traffic.reduce((sum, use) => sum + use.bytes, 0);
  const rows = traffic.slice(0, USES_SHOWN).map(({ kind, name, bytes }) => {
    const share = `${Math.round((100 * bytes) / total)}%`;
    const label = element("span", name, " ", element("small", kind === "other" ? "" : kind));
    const row = styled("div", "use", label, `${brief(bytes / 1000)} kB/s, ${share}`);
    row.style.setProperty("--share", share);
    return row;
  });
  byId("traffic").replaceChildren(...rows);
}
