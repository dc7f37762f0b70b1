// Package pace lets stream/peer tell a stream.Conn when to write its next message,
// and see whether the Conn's reader and its peer are keeping up.
//
// A Conn guesses when to write from its reads and sends. A client that makes calls knows
// better, since it can see how many goroutines are calling.
package pace

import (
	"sync/atomic"

	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/message"
)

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

// Activity is what a Conn's reader and its callers show to its send queue.
type Activity struct {
	Reading atomic.Bool // a read of the connection is under way
	Heard   atomic.Bool // bytes have been read since the flag was last cleared
	Arrived atomic.Bool // the same, for package peer to clear
	hint    atomic.Uint32
}

// TakeHint returns the hint and clears it.
func (a *Activity) TakeHint() Hint {
	if a.hint.Load() == 0 { // a load costs far less than a swap
		return Unknown
	}
	return Hint(a.hint.Swap(0))
}

// Output is the state of a send queue.
type Output struct {
	Queued  int   // bytes that wait
	Written int64 // bytes ever written
	Failure error // why delivery has failed, or nil
}

// Queue is a Conn's send queue.
type Queue interface {
	Activity() *Activity
	Output() Output
	// Total returns how many bytes were ever queued. Unlike Output, it takes no lock.
	Total() int64
	// Undelivered returns how many bytes are queued, or are known to be unacknowledged.
	Undelivered() int
	// SendAnySize queues m whatever the limit on a message is. The queue takes one message
	// at a time that is too large for it. A failure shows in the Conn's reads.
	SendAnySize(m message.Message)
	// Account returns the Conn's share of its server's memory.
	Account() *ledger.Account
}

// Paced is embedded in a Conn so that this package finds its Queue. It adds no
// exported name to the Conn.
type Paced struct{ q Queue }

// Expose returns what q's Conn embeds.
func Expose(q Queue) Paced { return Paced{q} }

func (p Paced) queue() Queue { return p.q }

type conn interface{ queue() Queue }

// Of returns c's send queue.
func Of(c conn) Queue { return c.queue() }

// Set gives c a hint for the next write that it starts.
func Set(c conn, h Hint) { Of(c).Activity().hint.Store(uint32(h)) }

// Reading reports whether c waits for the network. If not, its reader is busy with
// what has arrived.
func Reading(c conn) bool { return Of(c).Activity().Reading.Load() }
