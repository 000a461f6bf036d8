// The WebRTC link: one data channel for datagrams and one for messages, both inside DTLS. It knows nothing of how
// descriptions reach the host. bridge.js and invitation.js do that.

import { LINGER, MAX_BACKLOG } from "./link.js";

/** @import {Receiver} from "./link.js" */

/**
 * @typedef {object} PeerOptions
 * @property {Receiver} receiver It is closed when the connection fails or the host ends it, open or not.
 * @property {() => void} opened The channels are ready to send.
 * @property {RTCIceServer[]} [iceServers] STUN and TURN servers.
 * @property {(text: string) => void} [candidate] Is given each of this end's candidates, as an SDP attribute.
 */

// Both ends create the channels with these ids, which saves the round trip that announcing them would take.
const DATAGRAM_CHANNEL = 0;
const MESSAGE_CHANNEL = 1;

export class Peer {
  /** The channels have opened. */
  open = false;
  /**
   * Says whether this end has a UDP address, once it has looked. A browser's policy may leave it none.
   * @type {Promise<boolean>}
   */
  hasAddress;
  /** Takes what arrives. It may be replaced. */
  receiver;
  #connection;
  #datagrams;
  #messages;

  /**
   * It throws if the browser forbids WebRTC.
   * @param {PeerOptions} options
   */
  constructor({ receiver, opened, iceServers = [], candidate }) {
    this.receiver = receiver;
    const connection = new RTCPeerConnection({ iceServers });
    this.#connection = connection;
    // Unordered, but reliable. Told never to resend, Chromium skips only one gap a round trip, and under heavy loss
    // holds input back for many seconds. An input packet that is resent is stale, and the host ignores it.
    this.#datagrams = connection.createDataChannel("", { negotiated: true, id: DATAGRAM_CHANNEL, ordered: false });
    this.#datagrams.binaryType = "arraybuffer";
    this.#datagrams.onmessage = ({ data }) =>
      data instanceof ArrayBuffer && this.receiver.datagram(new Uint8Array(data));
    this.#messages = connection.createDataChannel("", { negotiated: true, id: MESSAGE_CHANNEL });
    this.#messages.onmessage = ({ data }) => typeof data === "string" && this.receiver.message(data);
    this.#messages.onopen = () => {
      this.open = true;
      opened();
    };
    this.#messages.onclose = () => this.receiver.closed();
    connection.onconnectionstatechange = () => connection.connectionState === "failed" && this.receiver.closed();
    this.hasAddress = new Promise((resolve) => {
      connection.onicecandidate = ({ candidate: found }) => {
        if (!found || found.protocol === "udp") resolve(!!found);
        if (found?.candidate) candidate?.(found.candidate);
      };
    });
  }

  /** ICE has found a path to the host. The handshakes of DTLS and SCTP may still be under way. */
  get hasPath() {
    return ["connected", "completed"].includes(this.#connection.iceConnectionState);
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
   * Sends a message if the channel is open.
   * @param {string} text
   */
  sendMessage(text) {
    if (this.#messages.readyState === "open") this.#messages.send(text);
  }

  /** Nothing arrives after it. Messages that were sent get a moment to reach the host. */
  close() {
    this.#datagrams.onmessage = this.#messages.onmessage = this.#messages.onopen = this.#messages.onclose = null;
    this.#connection.onconnectionstatechange = null;
    setTimeout(() => this.#connection.close(), this.open ? LINGER : 0);
  }
}
