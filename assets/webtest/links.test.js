import assert from "node:assert/strict";
import { test } from "node:test";
import { destination, parseCode } from "../web/page/links.js";

const HUB = "https://hub.test/games/";
const CODE = "7K3M-9XPD-4RTW-W";

test("what people type and paste leads to a page", () => {
  for (const [text, want] of [
    [" 7k3m9xpd4rtww\u200b", HUB + CODE],
    ["7K3M 9XPD 4RTW", HUB + CODE],
    ["4pjf-ytqc-ol43-m", `${HUB}4PJF-YTQC-0143-M`],
    [`Come and play (${HUB}${CODE}).`, HUB + CODE],
    [`${HUB}${CODE}/?room=2&watch=1`, `${HUB}${CODE}?room=2&watch=1`],
    [`hub.test/games/${CODE}#room=K7PX2MQD`, `${HUB}${CODE}#room=K7PX2MQD`],
    [`${CODE}?watch=1`, `${HUB}${CODE}?watch=1`],
    ["k7px2mqd", `${HUB}play#room=K7PX2MQD`],
    [`${HUB}play?room=K7PX2MQD`, `${HUB}play?room=K7PX2MQD`],
    [`game -join ${HUB}play -room K7PX2MQD`, `${HUB}play#room=K7PX2MQD`],
    ["http://192.168.1.20:7777/", "http://192.168.1.20:7777/"],
    ["192.168.1.20:7777", "http://192.168.1.20:7777/"],
    ["game -join 192.168.1.20 -room K7PX2MQD", "http://192.168.1.20:7777/#room=K7PX2MQD"],
    ["<http://a.test/game/>", "http://a.test/game/"],
  ]) {
    assert.equal(`${destination(text, new URL(HUB), "play")}`, want, text);
  }
});

test("a wrong code is told from one that is cut short, and nothing leads to a script", () => {
  for (const [text, reason] of [
    ["7K3M-9XQD-4RTW-W", /one of its characters is wrong/],
    [`${HUB}AK3M-9XPD-4RTW-W`, /one of its characters is wrong/],
    ["7K3M-9XP-4RTW-W", /too short/],
    [`${CODE}W`, /too long/],
    ["", /too short/],
    ["javascript:alert(1)//", /no link/],
    ["http://a:b", /no link/],
  ]) {
    assert.throws(() => destination(text, new URL(HUB), "play"), reason, text);
  }
});

test("any one wrong character is caught", () => {
  const right = CODE.replaceAll("-", "");
  for (let i = 0; i < right.length; i++) {
    for (const character of "0123456789ABCDEFGHJKMNPQRSTUVWXYZ_é") {
      if (character !== right[i]) assert.throws(() => parseCode(right.slice(0, i) + character + right.slice(i + 1)));
    }
  }
});
