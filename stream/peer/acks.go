package peer

import (
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

// ackInterval is the least time between two Acks that travel alone.
const ackInterval = 100 * time.Millisecond

// ackBox holds a client's newest Ack of each type of snapshot.
//
// A packet for each Ack would cost the player's battery and the server's processor more than
// the snapshots do. So an Ack waits for the client's next message, or for ackInterval.
type ackBox struct {
	link     *link
	interval time.Duration // zero for a server that counts on an Ack for each snapshot

	mu      sync.Mutex
	waiting []control.Message
	sentAt  time.Time
	timer   *time.Timer
	armed   bool
}

// add acknowledges a snapshot, and all those of its type before it.
func (a *ackBox) add(route message.Route, seq uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := 0
	for i < len(a.waiting) && a.waiting[i].Route != route {
		i++
	}
	if i == len(a.waiting) {
		a.waiting = append(a.waiting, control.Message{Flag: control.Ack, Route: route})
	}
	a.waiting[i].Seq = seq
	a.link.owes.Store(true)
	a.sendIfDue()
}

// sendIfDue sends what waits, or makes sure that a timer will. a.mu is locked.
func (a *ackBox) sendIfDue() {
	left := a.interval - time.Since(a.sentAt)
	switch {
	case len(a.waiting) == 0:
	case left <= 0:
		a.send()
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

// precede is called before a message is sent, and puts what waits in the same write.
func (a *ackBox) precede() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.waiting) > 0 {
		pace.ExpectMore(a.link.conn)
		a.send()
	}
}

func (a *ackBox) send() {
	a.link.queueControl(a.waiting...)
	a.link.owes.Store(false)
	a.waiting = a.waiting[:0]
	a.sentAt = time.Now()
}
