import { type Call, Client } from "./generated/gamewire.ts";
import { type Entered, ListRooms, Matched, RoomInfo, protocol } from "./generated/messages.ts";

/** Shows one line. In a page, put it in an element's textContent, and never in its innerHTML. */
type Print = (line: string) => void;

/** Prints the rooms that wait for players. */
export async function listRooms(url: string, print: Print): Promise<void> {
  const client = new Client(protocol);
  await client.connect(url);
  try {
    const { Rooms } = await client.call(ListRooms, {});
    print(`rooms: ${Rooms.length}`);
    for (const room of Rooms) print(describe(room));
  } finally {
    client.close();
  }
}

/** Opens or enters a room, and prints its changes up to the match. */
export async function play<Request>(url: string, type: Call<Request, Entered>, request: Request, print: Print): Promise<void> {
  const client = new Client(protocol);
  client.on(RoomInfo, (room) => print(describe(room)));
  const matched = new Promise<Matched>((resolve) => client.on(Matched, resolve));
  await client.connect(url);
  try {
    const seat = await client.call(type, request);
    print(`entered room ${seat.RoomID} as player ${seat.PlayerID}`);
    const outcome = await Promise.race([matched, client.closed]);
    if (outcome instanceof Error) throw outcome;
    print(`matched ${describe(outcome.Room)}`);
  } finally {
    client.close();
  }
}

function describe({ ID, Title, Rule, Size, Members }: RoomInfo): string {
  return `room ${ID} "${printable(Title)}", rule ${Rule}, ${Members.length} of ${Size} players: [${Members.join(" ")}]`;
}

/** Escapes a stranger's text, so that it cannot end its quotes, start a line or control the terminal. */
export function printable(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}
