/** The server's reasons, in the order of their numbers, which start at 1. */
const SERVER_REASONS = ["kicked", "idle", "shutdown", "incompatible", "bad message", "internal error", "refused", "no handler", "busy", "expired"] as const;

/**
 * Why a connection ended or a call failed. The server gives these reasons:
 *
 * - "kicked", "idle", "shutdown", "incompatible": it ended the connection.
 * - "expired": it no longer has the session that the client tried to resume.
 * - "no handler", "busy": it failed the call.
 * - "refused": its handler refused the call, or it has no room for this client.
 * - "bad message", "internal error", "unknown": it ended the connection or failed the call. The last is a later version's reason.
 *
 * The client itself finds these:
 *
 * - "lost": the socket failed or fell silent and the session could not resume, or 4 MiB were waiting to be sent.
 * - "closed": the program called close.
 * - "cancelled": the signal that was passed to connect or call was aborted.
 * - "timeout": the handshake or a call got no answer in time.
 * - "unreadable": the server's bytes were bad, or over maxReadSize.
 */
export type Reason = (typeof SERVER_REASONS)[number] | "unknown" | "lost" | "closed" | "cancelled" | "timeout" | "unreadable";

/** The end of a connection, or the failure of a call. */
export class PeerError extends Error {
  readonly reason: Reason;
  /** The server's words for the player, which may be empty. Show them as plain text, never as HTML. */
  readonly text: string;
  /** What lies behind it, if that is known: a WireError, the socket's error or a signal's reason. */
  declare readonly cause: unknown;

  constructor(reason: Reason, detail = "", text = "", cause?: unknown) {
    super(detail === "" ? reason : `${reason}: ${detail}`);
    this.name = "PeerError";
    this.reason = reason;
    this.text = text;
    if (cause !== undefined) this.cause = cause;
  }
}

/** Returns the error that a Goodbye or a Failure stands for. */
export function serverError(reason: number, text: string): PeerError {
  // Messages end up in logs and terminals, where the server's text must not start a line or
  // move the cursor. JSON leaves some such characters as they are.
  const quoted = JSON.stringify(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  return new PeerError(SERVER_REASONS[reason - 1] ?? "unknown", text === "" ? "" : quoted, text);
}

/** Returns the error for a wait that signal ended. */
export function cancellation(signal: AbortSignal, what: string): PeerError {
  return new PeerError("cancelled", what, "", signal.reason);
}

/** Returns the error for bytes from the server that cannot be read. */
export function unreadable(error: unknown): PeerError {
  return new PeerError("unreadable", error instanceof Error ? error.message : "", "", error);
}
