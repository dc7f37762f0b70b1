import type { Bytes } from "../codecs/writer.ts";
import type { DatagramOffer } from "./control.ts";

interface DatagramWriter {
  readonly desiredSize: number | null;
  write(datagram: Bytes): Promise<void>;
}

/** The part of the standard WebTransport that a Client uses. */
interface HostTransport {
  readonly ready: Promise<unknown>;
  readonly closed: Promise<unknown>;
  readonly datagrams: {
    readonly maxDatagramSize: number;
    readonly readable: { getReader(): { read(): Promise<{ readonly value?: Uint8Array | undefined }> } };
    /** The standard has replaced this with createWritable, and a browser may have only one of them. */
    readonly writable: { getWriter(): DatagramWriter };
    createWritable?(): { getWriter(): DatagramWriter };
  };
  close(): void;
}

type HostTransportClass = new (url: string, options: { serverCertificateHashes?: { algorithm: string; value: Bytes }[] }) => HostTransport;

/** How many datagrams may wait for the host. Its own queue has no limit. */
const MAX_WAITING_DATAGRAMS = 32;

/** Returns the host's WebTransport, if it has one. A browser hides it from a page that is not a secure context. */
export function hostWebTransport(): HostTransportClass | undefined {
  const host: { readonly Object: unknown; readonly WebTransport?: unknown } = globalThis;
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- hosts' own declarations of it differ.
  return host.WebTransport as HostTransportClass | undefined;
}

/** One WebTransport, as a socket for datagrams. It reports no failure, but only stops being open. */
export class DatagramSocket {
  private transport: HostTransport | undefined;
  private writer: DatagramWriter | undefined;

  constructor(offer: DatagramOffer, received: (datagram: Uint8Array) => void) {
    const close = (): void => this.close();
    void this.run(offer, received).then(close, close);
  }

  /** The size of the largest datagram that can be sent now, which is 0 unless the socket is open. */
  get maxSize(): number {
    return (this.writer && this.transport?.datagrams.maxDatagramSize) ?? 0;
  }

  /** Sends a datagram, or drops it. */
  send(datagram: Bytes): void {
    if (this.writer && (this.writer.desiredSize ?? 0) > -MAX_WAITING_DATAGRAMS) this.writer.write(datagram).catch(ignoreFailure);
  }

  /** Closes the socket, even if it is still opening. */
  close(): void {
    const { transport } = this;
    this.transport = undefined;
    this.writer = undefined;
    try {
      transport?.close();
    } catch {
      // It has failed already.
    }
  }

  private async run({ url, certificateHash }: DatagramOffer, received: (datagram: Uint8Array) => void): Promise<void> {
    const Host = hostWebTransport();
    if (!Host) return;
    const transport = new Host(url, certificateHash.length > 0 ? { serverCertificateHashes: [{ algorithm: "sha-256", value: certificateHash }] } : {});
    this.transport = transport;
    transport.closed.catch(ignoreFailure);
    await transport.ready;
    if (!this.transport) return;
    const { datagrams } = transport;
    this.writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    const reader = datagrams.readable.getReader();
    for (;;) {
      // oxlint-disable-next-line no-await-in-loop -- datagrams come one after another.
      const { value } = await reader.read();
      if (!value || !this.transport) return;
      received(value);
    }
  }
}

function ignoreFailure(): void {}
