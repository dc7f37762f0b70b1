// Package pace lets stream/peer tell a stream.Conn when to write its next message,
// and see whether the Conn's reader is keeping up.
//
// A Conn guesses when to write from its reads and sends. A client that makes calls knows
// better, since it can see how many goroutines are calling.
package pace

import "sync/atomic"

// Hint says what is likely to follow the next message.
type Hint uint32

const (
	// Unknown leaves the Conn to guess.
	Unknown Hint = iota
	// Alone means that nothing follows, so the sender should write it at once.
	Alone
	// Crowd means that other goroutines are about to send, and should get to run
	// first so that one write serves them all.
	Crowd
)

// Slot holds a Conn's hint. The Conn embeds it, and gains no exported method by that.
type Slot struct {
	reading *atomic.Bool
	hint    atomic.Uint32
}

// Init gives s the flag that its Conn sets while it reads from the network.
func Init(s *Slot, reading *atomic.Bool) { s.reading = reading }

// Reading reports whether conn waits for the network. If not, its reader is busy with
// what has arrived.
func Reading(conn interface{ slot() *Slot }) bool { return conn.slot().reading.Load() }

func (s *Slot) slot() *Slot { return s }

// Set gives conn a hint for the next write that it starts.
func Set(conn interface{ slot() *Slot }, h Hint) { conn.slot().hint.Store(uint32(h)) }

// Take returns the hint and clears it.
func Take(s *Slot) Hint {
	if s.hint.Load() == 0 { // a load costs far less than a swap
		return Unknown
	}
	return Hint(s.hint.Swap(0))
}
