// Package pace lets stream/peer tell a stream.Conn that messages should share a write,
// and see whether the Conn's reader and its peer are keeping up.
package pace

import (
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/message"
)

// Activity is what a Conn's reader and its callers show to its send queue.
type Activity struct {
	Reading     atomic.Bool // a read of the connection is under way
	Heard       atomic.Bool // bytes have been read since the flag was last cleared
	Arrived     atomic.Bool // the same, for package peer to clear
	moreFollows atomic.Bool
}

// TakeMoreFollows reports whether [ExpectMore] has been called since it last did.
func (a *Activity) TakeMoreFollows() bool { return a.moreFollows.Swap(false) }

// Output is the state of a send queue.
type Output struct {
	Queued  int   // bytes that wait
	Written int64 // bytes ever written
	Failure error // why delivery has failed, or nil
}

// Patience is how long a Close waits for a peer that is known to close in turn.
type Patience struct {
	Longest time.Duration // in all
	Silence time.Duration // while the peer sends nothing
}

// Queue is a Conn's send queue.
type Queue interface {
	Activity() *Activity
	Output() Output
	// Total returns how many bytes were ever queued. Unlike Output, it takes no lock.
	Total() int64
	// Undelivered returns how many bytes are queued, or are known to be unacknowledged.
	Undelivered() int
	// ClosePatiently is like the Conn's Close. Where the system shows no acknowledgements, Close
	// cannot tell that megabytes still wait in the socket for a slow reader, and gives up too
	// soon. There, ClosePatiently waits longer for the peer to close in turn.
	ClosePatiently(Patience) error
	// SendAnySize queues m whatever the limit on a message is. The queue takes one message
	// at a time that is too large for it. A failure shows in the Conn's reads.
	SendAnySize(m message.Message)
	// Hold keeps the queue from writing, and links it before next, which may be nil. It does
	// nothing and reports false unless the queue is idle, and can write without blocking.
	Hold(next Queue) bool
	// Release starts a goroutine that drains a held queue, and then those linked behind it.
	Release()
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

// ExpectMore tells c that further messages are about to follow the next one. Their senders then
// get to run before c writes, so that one write serves them all.
func ExpectMore(c conn) { Of(c).Activity().moreFollows.Store(true) }

// Reading reports whether c waits for the network. If not, its reader is busy with
// what has arrived.
func Reading(c conn) bool { return Of(c).Activity().Reading.Load() }
