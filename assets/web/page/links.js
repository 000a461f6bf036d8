// Reads what people type and paste: codes, links and command lines. See netcode/internal/transport/invite.

/** Crockford's base 32. */
const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const HASH_LENGTH = 12;
/** See netcode.DefaultPort. */
const DEFAULT_PORT = 7777;
/** The code of a private room. See netcode/internal/server/lobby. */
const ROOM_CODE = /^[2-9B-DF-HJKMNP-TV-XZ]{8}$/i;

/**
 * Returns an invitation's code as a host prints it. It throws for a wrong one, with a message for the player.
 * @param {string} text
 */
export function parseCode(text) {
  const code = text.toUpperCase().replace(/[\s-]/g, "").replaceAll("O", "0").replace(/[IL]/g, "1");
  const unchecked = /^\w{4}([- ]\w{4}){2}-?$/.test(text);
  if (code.length !== HASH_LENGTH + 1 && !unchecked) {
    const fault = code.length > HASH_LENGTH ? "too long" : "too short";
    throw new Error(`That code is ${fault}: it has 13 letters and digits, as in 7K3M-9XPD-4RTW-W.`);
  }
  const hash = code.slice(0, HASH_LENGTH);
  const check = checkOf(hash);
  if (!/^[2-9][^\WU_]+$/.test(code) || !check.startsWith(code.slice(HASH_LENGTH))) {
    throw new Error("That code is mistyped: one of its characters is wrong.");
  }
  return hash.replace(/..../g, "$&-") + check;
}

/** @param {string} hash */
function checkOf(hash) {
  let sum = 0;
  for (const character of hash) {
    sum = ((sum ^ ALPHABET.indexOf(character)) & 31) << 1;
    if (sum > 31) sum ^= 0b100101;
  }
  return ALPHABET[sum];
}

/**
 * Removes what a chat message or a shell puts around a word.
 * @param {string} word
 */
const trimPunctuation = (word) => word.replace(/^[\s\p{Cf}\p{P}<`]+|[\s\p{Cf}\p{P}>`]+$/gu, "");

/**
 * Returns the page that a text leads to. It throws if there is none, with a message for the player.
 * @param {string} text a code, a link, or a command line with -join; a sentence may surround a link
 * @param {URL} home the front page of the host or the hub that a bare code belongs to
 * @param {string} rooms the page there that takes a room's code, as a relative URL
 */
export function destination(text, home, rooms) {
  const link = /-join[ =]+(\S+)/.exec(text)?.[1] ?? /https?:\/\/\S+/i.exec(text)?.[0];
  const address = trimPunctuation(link ?? text);
  if (!link && !/[/?#.:]|^play$/i.test(address)) {
    return new URL(ROOM_CODE.test(address) ? `${rooms}#room=${address.toUpperCase()}` : parseCode(address), home);
  }
  const url = toURL(address, home);
  const last = url.pathname.split("/").filter(Boolean).at(-1)?.replaceAll("%20", " ") ?? "";
  if (/^[2-9][\w -]{11,}$|^(\w{4}-){3}\w$/.test(last)) {
    url.pathname = url.pathname.replace(/[^/]+\/*$/, parseCode(last));
  } else if (!/^play$|\.html$/i.test(last)) {
    url.pathname = url.pathname.replace(/\/?$/, "/"); // trimming has taken a folder's slash
  }
  const room = /\s--?room[ =]+(\S+)/.exec(text)?.[1];
  if (room) url.hash = `room=${trimPunctuation(room)}`;
  return url;
}

/**
 * Reads an address that may lack its scheme, or its machine too. The result is always http or https.
 * @type {(address: string, home: URL) => URL}
 */
function toURL(address, home) {
  const machine = /^[^/?#]*[.:][^/?#]*/.exec(address)?.[0];
  try {
    if (/^https?:\/\//i.test(address)) return new URL(address);
    if (!machine) return new URL(`./${address}`, home);
    if (machine === home.host) return new URL(`//${address}`, home);
    return new URL(`http://${address.replace(/^[^/?#:]*(?=[/?#]|$)/, `$&:${DEFAULT_PORT}`)}`);
  } catch {
    throw new Error("That is no link and no code. Copy it once more from your friend's message.");
  }
}
