// Package snapshot sends a game's state as changes from what each receiver already has.
//
// The state is a struct with a //wire:snapshot directive. The server publishes it to a
// [Source] once a tick, and appends a snapshot for each receiver's [Viewer]. The receiver
// applies it to a [Replica], and sends back the sequence number for [Viewer.Ack]. Package
// stream/peer does all of that for a connection.
//
// # Transports
//
// Snapshots and acknowledgements may be lost, repeated or reordered. After each successful
// [Replica.Apply], the value is exactly what MarshalBinary and UnmarshalBinary would give for
// some published state, with keyed lists in the order of their keys. A snapshot must arrive
// whole, unaltered and less than 32,000 ticks late. It is not split to fit a datagram; see
// [Feed.AppendUnreliable] for a transport that limits their size.
//
// A transport that loses nothing and keeps the order needs no acknowledgements. Use a [Feed]
// there in place of a Viewer, and the snapshots do not grow with the round trip.
//
// # What is sent
//
//   - Numbers, bools, enums and times, also within structs, arrays and pointers, are predicted
//     from the last two values that the receiver has. A float with no step stays exact, but
//     costs several times more than one with a step.
//   - Keyed lists and maps with integer keys, at any depth, send only the entities that came,
//     went or changed. A keyed list may hold pointers, and its key may be in an embedded struct.
//   - Anything else is sent as bytes, and nothing within it is predicted: strings, unions, lists
//     with no key, other maps, and a [N]byte of over 64. With [Viewer.Patches] or [Feed.Patches],
//     only the bytes that have changed are sent. Otherwise the whole value is.
//
// A world in which nothing changes costs about 3 bytes.
//
// Any struct can gain an optional extension. Older replicas skip it, and newer ones read
// zero from an older source.
//
// # Limits
//
// A state's size is counted as 4 bytes for each number, 8 for one of 64 bits, and 8 plus its
// length for any other value. [Source.Publish] refuses a state of over 16 MiB, and a replica of any
// compatible version accepts every state that Publish does. Fields that are not sent count for
// nothing. Each side keeps up to 64 states and 64 MiB. A source also keeps up to 128 MiB of older
// states for feeds that have fallen behind; past that, those furthest behind get a full snapshot.
//
// A snapshot may add at most one entity or byte for each of its bits, so a replica's memory follows
// the bytes that it has received. A source pads a snapshot with zeros if it would take less.
// A replica does not count the memory of the Go value, so apply only snapshots from your own server.
//
// docs/snapshots.md is the guide, and docs/wire-formats.md gives every bit.
package snapshot
