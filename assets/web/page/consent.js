// Asks before a password crosses the network unencrypted, as it would on plain http outside WebRTC.

import { ask, withdrawQuestion } from "./question.js";
import { seat } from "./seat.js";

let asking = false;

/**
 * Resolves to whether the password may be sent as it is. A yes holds for as long as the tab remembers the password.
 * @param {string} why it cannot be encrypted
 */
export async function mayExposePassword(why) {
  if (seat.exposed === seat.password) return true;
  asking = true;
  const agreed = await ask({
    title: "Send the password unencrypted?",
    text: `${why} Others on this network, or on the way to the host, could read it.`,
    action: "Send it",
  });
  asking = false;
  if (agreed) seat.exposed = seat.password;
  return agreed;
}

/** Takes the question away, for a connection that has turned out to be encrypted after all. */
export function stopAskingForConsent() {
  if (asking) withdrawQuestion();
}
