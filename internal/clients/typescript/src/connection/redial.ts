import type { Bytes } from "../codecs/writer.ts";
import { GOODBYE, RESUMED, readGoodbye, readResumed } from "./control.ts";
import { Reassembler } from "./framing.ts";
import { PeerError, unreadable } from "./reasons.ts";
import { type Socket, Transport } from "./socket.ts";
import { startDeadline } from "./timers.ts";

// The pauses between tries double from the first to the longest, in milliseconds. Each is shortened
// at random, so that a crowd that was cut off together does not return together.
const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 2000;
const TRY_TIMEOUT = 5000;

/** The largest content of an answer to a Resume. */
const MAX_ANSWER_SIZE = 65_536;

/** What redial asks and tells its owner. */
export interface RedialEvents {
  /** Returns whether the stream can go on from the server's count. */
  accepts(count: number): boolean;
  /** Hands over the new socket, with the bytes that came behind the server's answer. */
  resumed(transport: Transport, firstPiece: Uint8Array): void;
  failed(why: PeerError): void;
}

/** The global object. A browser's has an "online" event, and other hosts may have no events at all. */
interface OnlineEvents {
  readonly Object: unknown; // TypeScript wants one member that every host has
  addEventListener?(type: "online", listener: () => void): void;
  removeEventListener?(type: "online", listener: () => void): void;
}

/**
 * Sends a Resume on one new socket after another, until the server takes it or ends the session, or
 * window milliseconds have passed. It returns a function that stops it.
 */
export function redial(openSocket: () => Socket, request: Bytes, window: number, events: RedialEvents): () => void {
  const host: OnlineEvents = globalThis;
  const giveUpAt = performance.now() + window;
  let pause = FIRST_PAUSE;
  let trying: Transport | undefined;
  let stopTimer: (() => void) | undefined;

  function abandonTry(): void {
    stopTimer?.();
    trying?.abort();
    trying = undefined;
  }

  function stop(): void {
    abandonTry();
    host.removeEventListener?.("online", dial);
  }

  function fail(why: PeerError): void {
    stop();
    events.failed(why);
  }

  function dial(): void {
    abandonTry();
    // A try that began earlier may fail only because the tab was frozen meanwhile, so it is not the last.
    const isLast = performance.now() >= giveUpAt;
    const tryFailed = (why: PeerError): void => {
      if (isLast) {
        fail(new PeerError("lost", `could not resume within ${window} ms`, "", why));
        return;
      }
      abandonTry();
      stopTimer = startDeadline(pause * (1 - Math.random() / 2), dial);
      pause = Math.min(2 * pause, LONGEST_PAUSE);
    };
    const input = new Reassembler(MAX_ANSWER_SIZE);
    const transport: Transport = new Transport({
      opened: () => transport.send(request),
      received: (piece) => {
        input.add(piece);
        const answer = readResumeAnswer(input);
        if (answer === undefined) return;
        if (answer instanceof PeerError) {
          // A server that is full may have room later.
          if (answer.reason === "refused" || answer.reason === "unreadable") tryFailed(answer);
          else fail(answer);
        } else if (events.accepts(answer)) {
          trying = undefined;
          stop();
          events.resumed(transport, input.rest());
        } else {
          tryFailed(new PeerError("unreadable", "the server's count of the bytes that it has received is impossible"));
        }
      },
      ended: tryFailed,
    });
    trying = transport;
    stopTimer = startDeadline(TRY_TIMEOUT, () => tryFailed(new PeerError("timeout", `Resume got no answer in ${TRY_TIMEOUT} ms`)));
    transport.open(openSocket);
  }

  host.addEventListener?.("online", dial);
  dial();
  return stop;
}

/** Takes the answer to a Resume, which is the server's count or an error. It returns undefined until all of it is here. */
function readResumeAnswer(input: Reassembler): number | PeerError | undefined {
  try {
    const route = input.peek();
    if (route < 0) return undefined;
    const { bytes, size } = input;
    const start = input.take();
    const content = bytes.subarray(start, start + size);
    if (route === RESUMED) return readResumed(content);
    return route === GOODBYE ? readGoodbye(content) : new PeerError("unreadable", "the answer to Resume is out of turn");
  } catch (error) {
    return unreadable(error);
  }
}
