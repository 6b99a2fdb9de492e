// A Lawseeker client for Node.js, which follows docs/protocol.md. Await each call before making the next.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

import { decode, encode } from "@msgpack/msgpack";
import { Dealer } from "zeromq";

const VERSION = 1;
const DEFAULT_ADDRESS = "tcp://127.0.0.1:5577";
const PING_MILLISECONDS = 1000;
const MOST_SILENCES = 30; // in a row, which leaves time for a restart

export class LawseekerError extends Error {
  constructor({ code, message, rows = [] }) {
    super(message);
    Object.assign(this, { code, rows });
  }
}

export class Client {
  #socket = new Dealer({ receiveTimeout: PING_MILLISECONDS, linger: 0 });

  constructor() {
    const key = readKey();
    if (key) {
      this.#socket.curveServerKey = key.server_key;
      this.#socket.curvePublicKey = key.public_key;
      this.#socket.curveSecretKey = key.secret_key;
    }
    this.address = process.env.LAWSEEKER_ADDRESS || key?.address || DEFAULT_ADDRESS;
    this.#socket.connect(this.address);
  }

  async call(op, args = {}) {
    const request = { version: VERSION, id: randomUUID(), op, args };
    await this.#send(request);
    let ping = null;
    for (let silences = 0; silences < MOST_SILENCES; ) {
      const reply = await this.#receive();
      silences = reply ? 0 : silences + 1;
      if (!reply) {
        ping = { version: VERSION, id: randomUUID(), op: "ping", args: { request: request.id } };
        await this.#send(ping);
      } else if (reply.id === request.id || reply.id === null) {
        if (reply.error) throw new LawseekerError(reply.error);
        return reply.result;
      } else if (reply.id === ping?.id && !reply.result?.working) {
        await this.#send(request); // with the same id, so the daemon acts on it once
      }
    }
    const message = `no answer from ${this.address}: is \`lawseeker serve\` running, and does it accept this key?`;
    throw new LawseekerError({ code: "unreachable", message });
  }

  close() {
    this.#socket.close();
  }

  #send(message) {
    return this.#socket.send(encode(message, { ignoreUndefined: true }));
  }

  // Null after a silence.
  async #receive() {
    try {
      return decode((await this.#socket.receive()).at(-1));
    } catch (error) {
      if (error.code === "EAGAIN") return null;
      throw error;
    }
  }
}

// Set LAWSEEKER_KEY_FILE to "none" for a daemon that runs with --open.
function readKey() {
  const { LAWSEEKER_KEY_FILE, LAWSEEKER_KEYS, XDG_CONFIG_HOME } = process.env;
  if (LAWSEEKER_KEY_FILE === "none") return null;
  const folder = LAWSEEKER_KEYS || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "lawseeker");
  return JSON.parse(readFileSync(LAWSEEKER_KEY_FILE || join(folder, "client.key"), "utf8"));
}
