/** The longest delay that setTimeout can take. With a longer one, it fires at once. */
const LONGEST_DELAY = 0x7fffffff;

/** A timer that fires this many milliseconds late shows that the program was stalled. */
const STALL = 250;

/**
 * Runs expired after that many milliseconds, unless the returned function is called first.
 *
 * After a stall, such as a frozen tab or a long frame, overdue timers may run before the
 * messages that arrived meanwhile. An answer that came in time would then be taken for a
 * timeout, so a late timer waits once more, briefly.
 */
export function startDeadline(delay: number, expired: () => void): () => void {
  const due = performance.now() + delay;
  const check = (): void => {
    const late = performance.now() - due;
    if (late < 0) timer = setTimeout(check, Math.min(Math.ceil(-late), LONGEST_DELAY));
    else if (late > STALL) timer = setTimeout(expired, STALL);
    else expired();
  };
  let timer = setTimeout(check, Math.min(delay, LONGEST_DELAY));
  return () => clearTimeout(timer);
}

/**
 * Notices a server that has fallen silent. It counts checks and not time, so a background
 * tab's slow timers only make it more patient. Pings are answered as they arrive, with no
 * timer, so the server goes on hearing from such a tab.
 */
export class KeepAlive {
  /** Whether any bytes have arrived since the last check. */
  heard = false;
  /** Whether a Ping has been answered since the last check. */
  ponged = false;
  /** Ends the checks. */
  stop: () => void = () => {};

  /**
   * Checks every interval milliseconds. A check calls pong if the server needs to hear from us, and
   * lost once patience checks in a row have found the server silent. A patience of 0 has no limit.
   */
  start(interval: number, patience: number, pong: () => void, lost: () => void): void {
    let silentChecks = 0;
    const check = (): void => {
      // A Ping can be stuck behind a long download until the server takes us for idle. So if bytes
      // came but no Ping did, send a Pong unasked.
      const overdue = this.heard && !this.ponged;
      silentChecks = this.heard ? 0 : silentChecks + 1;
      this.heard = false;
      this.ponged = false;
      this.stop = startDeadline(interval, check);
      if (overdue) pong();
      else if (patience > 0 && silentChecks >= patience) lost();
    };
    this.stop = startDeadline(interval, check);
  }
}
