package peer

import (
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

// ackInterval is the least time between two Acks that travel alone.
const ackInterval = 100 * time.Millisecond

// ackBox holds a client's newest Ack of each type of snapshot.
//
// A packet for each Ack would cost the player's battery and the server's processor more than
// the snapshots do. So an Ack waits for the client's next message, or for ackInterval. A datagram
// may be lost, so each one repeats the newest Acks.
type ackBox struct {
	link     *link
	interval time.Duration // zero for a server that counts on an Ack for each snapshot
	path     *clientPath   // or nil

	mu      sync.Mutex
	newest  []control.Message
	unsent  bool
	sentAt  time.Time
	timer   *time.Timer
	armed   bool
	scratch []byte
}

// add acknowledges a snapshot, and all those of its type before it.
func (a *ackBox) add(route message.Route, seq uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.newest, func(ack control.Message) bool { return ack.Route == route })
	if i < 0 {
		i = len(a.newest)
		a.newest = append(a.newest, control.Message{Flag: control.Ack, Route: route})
	}
	a.newest[i].Seq = seq
	a.setUnsent(true)
	a.sendIfDue()
}

// repeat sends the newest Acks again, for when the datagrams that had them may have been lost.
func (a *ackBox) repeat() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.setUnsent(len(a.newest) > 0)
	a.sendIfDue()
}

func (a *ackBox) setUnsent(unsent bool) {
	a.unsent = unsent
	a.link.owes.Store(unsent)
	if !unsent {
		a.sentAt = time.Now()
	}
}

// sendIfDue sends the Acks, or makes sure that a timer will. a.mu is locked.
func (a *ackBox) sendIfDue() {
	left := a.interval - time.Since(a.sentAt)
	switch {
	case !a.unsent:
	case left <= 0 && a.path.isUp():
		a.sendDatagram(nil)
	case left <= 0:
		a.sendOnStream()
	case a.timer == nil:
		a.armed = true
		a.timer = time.AfterFunc(left, a.onTimer)
	case !a.armed:
		a.armed = true
		a.timer.Reset(left)
	}
}

func (a *ackBox) onTimer() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.armed = false
	a.sendIfDue()
}

// precede is called before a message is sent on the stream, and puts the Acks in the same write.
func (a *ackBox) precede() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unsent && !a.path.isUp() {
		pace.ExpectMore(a.link.conn)
		a.sendOnStream()
	}
}

func (a *ackBox) sendOnStream() {
	a.link.queueControl(a.newest...)
	a.setUnsent(false)
}

// sendInDatagram sends m, unless it is nil, with as many Acks as fit.
func (a *ackBox) sendInDatagram(m *message.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sendDatagram(m)
}

func (a *ackBox) sendDatagram(m *message.Message) {
	messages := a.scratch[:0]
	if m != nil {
		messages = datagram.AppendMessage(messages, *m)
	}
	allAcks := a.path.isUp()
	for i := 0; allAcks && i < len(a.newest); i++ {
		longer := appendShort(messages, a.newest[i])
		allAcks = len(longer) <= datagram.MaxUp
		if allAcks {
			messages = longer
		}
	}
	a.path.send(messages)
	a.scratch = messages
	if allAcks || m == nil && a.path.isUp() {
		a.setUnsent(false)
	}
}
