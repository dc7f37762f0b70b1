// Package snapshot sends a game's state as changes from what each receiver already has.
//
// The state is a struct with a //wire:snapshot directive. The server publishes it to a
// [Source] once a tick, and appends a snapshot for each receiver's [Viewer]. The receiver
// applies it to a [Replica], and sends back the sequence number for [Viewer.Ack].
//
// The package does not depend on a transport. Snapshots and acknowledgements may be
// lost, repeated or reordered: after each successful [Replica.Apply], the value is exactly
// what MarshalBinary and UnmarshalBinary would give for some published state, with keyed
// lists in the order of their keys. Package stream/peer does the sending and the
// acknowledging for a connection.
//
// docs/snapshots.md is the guide, and docs/wire-formats.md gives every bit.
package snapshot
