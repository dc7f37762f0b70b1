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
// whole, unaltered and less than 32,000 ticks late. It is not split to fit a datagram.
//
// # What is sent
//
//   - Numbers, bools, enums and times, also within structs, arrays and pointers, are predicted
//     from their last two acknowledged values. A float with no step stays exact, but costs
//     several times more than one with a step.
//   - Keyed lists and maps with integer keys, at any depth, send only the entities that came,
//     went or changed. A keyed list may hold pointers, and its key may be in an embedded struct.
//   - Anything else is sent whole when it changes, and nothing within it is predicted: strings,
//     unions, lists with no key, other maps, and a [N]byte of over 64.
//
// A world in which nothing changes costs about 3 bytes. When changes would be longer than the
// ordinary message, as with random values, that message is sent instead. So a snapshot is at
// most 2 bytes longer than the result of MarshalBinary, or 3 to 7 bytes for a viewer that has
// no recent acknowledgement. The one exception is the padding described under Limits.
//
// Any struct can gain an optional extension. Older replicas skip it, and newer ones read
// zero from an older source.
//
// # Limits
//
// A state's size is counted as 4 bytes for each number, 8 for one of 64 bits, and 8 plus its
// length for any other value. It may be at most 16 MiB, and the state's entities may take at
// most 64 MiB as Go values. A source keeps up to 64 states and 64 MiB, and a replica up to 64
// states and 128 MiB. A replica's real memory is up to six times that count if the states
// consist of very short strings, unions or lists.
//
// So that a small input cannot make a replica allocate much, a snapshot may add at most one
// entity for each of its bits. Those entities may take 4 MiB plus 29 times its length of
// memory, and so may the values that it sends whole. A source pads a snapshot with zeros
// where it would pass a limit. It goes by its own version of the type, so a newer replica,
// whose entities are larger, can refuse a snapshot that adds over 4 MiB of them.
//
// docs/snapshots.md is the guide, and docs/wire-formats.md gives every bit.
package snapshot
