import type { Codec } from "../codecs/codec.ts";
import { PeerError, cancellation } from "./reasons.ts";
import { startDeadline } from "./timers.ts";

/** Limits on the wait for a server's answer. */
export interface WaitOptions {
  /** Aborting it ends the wait with the reason "cancelled". */
  readonly signal?: AbortSignal | undefined;
  /** The milliseconds after which the wait ends with the reason "timeout". It may be Infinity. */
  readonly timeout?: number | undefined;
}

/** Throws if timeout is not a valid number of milliseconds. */
export function checkTimeout(timeout = 0): void {
  if (!(timeout >= 0)) throw new RangeError(`timeout must be 0 or more milliseconds, not ${timeout}`);
}

/**
 * Calls giveUp when the timeout passes or the signal is aborted, with an error that names what was
 * awaited. Call the returned function when the wait ends, to remove the timer and the listener.
 */
export function limitWait(timeout: number, signal: AbortSignal | undefined, what: string, giveUp: (why: PeerError) => void): () => void {
  const stopTimer = startDeadline(timeout, () => giveUp(new PeerError("timeout", `${what} got no answer in ${timeout} ms`)));
  if (signal === undefined) return stopTimer;
  const aborted = (): void => giveUp(cancellation(signal, what));
  signal.addEventListener("abort", aborted);
  return () => {
    stopTimer();
    signal.removeEventListener("abort", aborted);
  };
}

const DEFAULT_CALL_TIMEOUT = 30_000;

/** A client's unanswered calls. */
export class PendingCalls {
  private readonly waiting = new Map<number, (result: Uint8Array | PeerError) => void>();
  private readonly sendCancel: (id: number) => void;
  private lastID = 0;

  constructor(sendCancel: (id: number) => void) {
    this.sendCancel = sendCancel;
  }

  /** Returns an ID that no unanswered call has. */
  nextID(): number {
    do this.lastID = (this.lastID + 1) >>> 0;
    while (this.waiting.has(this.lastID));
    return this.lastID;
  }

  /** Waits for the answer to the call with that ID, whose request has that name. */
  wait<Reply>(id: number, name: string, reply: Codec<Reply>, options: WaitOptions): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const stopWaiting = limitWait(options.timeout ?? DEFAULT_CALL_TIMEOUT, options.signal, name, (why) => {
        const wasWaiting = this.settle(id, why);
        if (wasWaiting) this.sendCancel(id);
      });
      this.waiting.set(id, (result) => {
        stopWaiting();
        try {
          if (result instanceof PeerError) reject(result);
          else resolve(reply.decode(result));
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  /** Ends a call with its reply's content or an error. It returns false if the call has ended already. */
  settle(id: number, result: Uint8Array | PeerError): boolean {
    const finish = this.waiting.get(id);
    finish?.(result);
    return this.waiting.delete(id);
  }

  /** Fails every unanswered call. */
  failAll(why: PeerError): void {
    for (const id of this.waiting.keys()) this.settle(id, why);
  }
}
