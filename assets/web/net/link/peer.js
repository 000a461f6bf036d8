// One WebRTC connection with the game's data channels. It knows nothing of how descriptions reach the host.

import { MAX_BACKLOG } from "./link.js";

/**
 * @typedef {object} PeerOptions
 * @property {RTCIceServer[]} [iceServers] STUN and TURN servers.
 * @property {(bytes: Uint8Array) => void} datagram
 * @property {(text: string) => void} [message] With it, there is a reliable and ordered channel too.
 * @property {(text: string) => void} [candidate] Is given each of this end's candidates, as an SDP attribute.
 * @property {() => void} [opened] The channels are ready to send.
 * @property {() => void} [failed] The connection has failed, or the host has closed it.
 */

// Both ends create the channels with these ids, which saves the round trip that announcing them would take.
const DATAGRAM_CHANNEL = 0;
const MESSAGE_CHANNEL = 1;

export class Peer {
  #connection;
  #datagrams;
  /** @type {RTCDataChannel | undefined} */
  #messages;

  /**
   * It throws if the browser forbids WebRTC.
   * @param {PeerOptions} options
   */
  constructor({ iceServers = [], datagram, message, candidate, opened, failed }) {
    const connection = new RTCPeerConnection({ iceServers });
    this.#connection = connection;
    // Unordered, but reliable. Told never to resend, Chromium skips only one gap a round trip, and under heavy loss
    // holds input back for many seconds. An input packet that is resent is stale, and the host ignores it.
    this.#datagrams = connection.createDataChannel("", { negotiated: true, id: DATAGRAM_CHANNEL, ordered: false });
    this.#datagrams.binaryType = "arraybuffer";
    this.#datagrams.onmessage = ({ data }) => data instanceof ArrayBuffer && datagram(new Uint8Array(data));
    if (message) {
      this.#messages = connection.createDataChannel("", { negotiated: true, id: MESSAGE_CHANNEL });
      this.#messages.onmessage = ({ data }) => typeof data === "string" && message(data);
    }
    (this.#messages ?? this.#datagrams).onopen = () => opened?.();
    this.#datagrams.onclose = () => failed?.();
    connection.onicecandidate = (event) => event.candidate?.candidate && candidate?.(event.candidate.candidate);
    connection.onconnectionstatechange = () => connection.connectionState === "failed" && failed?.();
  }

  /** Returns the description that starts a connection. It has no candidates. */
  async offer() {
    const offer = await this.#connection.createOffer();
    await this.#connection.setLocalDescription(offer);
    return offer.sdp ?? "";
  }

  /**
   * Takes the host's answer, and further candidates of the host as SDP attributes. It skips those that it cannot use.
   * @type {(answer: string, candidates?: string[]) => Promise<void>}
   */
  async accept(answer, candidates = []) {
    await this.#connection.setRemoteDescription({ type: "answer", sdp: answer });
    await Promise.all(candidates.map((candidate) => this.addCandidate(candidate)));
  }

  /**
   * Takes one more of the host's candidates, after its answer.
   * @param {string} candidate
   */
  async addCandidate(candidate) {
    await this.#connection.addIceCandidate({ candidate, sdpMLineIndex: 0 }).catch(() => {});
  }

  /** Reports whether the packets go by a TURN server. It returns nothing while no path is chosen. */
  async relayed() {
    const stats = await this.#connection.getStats().catch(() => undefined);
    /** @type {RTCIceCandidatePairStats | undefined} */
    let pair;
    stats?.forEach((entry) => {
      // Firefox marks the pair itself.
      pair ??= entry.selected ? entry : stats.get(entry.selectedCandidatePairId);
    });
    const ends = [pair?.localCandidateId, pair?.remoteCandidateId];
    return pair && ends.some((id) => stats?.get(id ?? "")?.candidateType === "relay");
  }

  /**
   * Sends a datagram if the channel is open and has room.
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  sendDatagram(bytes) {
    const channel = this.#datagrams;
    if (channel.readyState === "open" && channel.bufferedAmount < MAX_BACKLOG) channel.send(bytes);
  }

  /**
   * Sends on the reliable channel, if that is open.
   * @param {string} text
   */
  sendMessage(text) {
    if (this.#messages?.readyState === "open") this.#messages.send(text);
  }

  close() {
    this.#datagrams.onclose = null;
    this.#connection.close();
  }
}
