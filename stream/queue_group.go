package stream

import "github.com/gamewire/gamewire/message"

// groupSize is how many queues share a goroutine in a writeGroup. It is small, so
// that a large broadcast still uses every core.
const groupSize = 16

// writeGroup lets the receivers of a broadcast share goroutines.
//
// Starting a goroutine for each receiver adds a tenth to the cost of a small write.
// So idle queues that can write without blocking are linked into a list, and one
// goroutine drains them in turn. No queue waits for another's peer; see drainOne.
type writeGroup struct {
	first, last *sendQueue
	len         int
}

// send is like q.send, but may leave the writing until g.start is called.
func (g *writeGroup) send(q *sendQueue, m message.Message, mode sendMode) error {
	q.mu.Lock()
	err := q.add(m, mode|broadcasting)
	joins := !q.draining && q.backlog.len > 0 && q.failure == nil
	if joins {
		q.draining = true
		q.yieldFirst = false
	}
	q.unlockAfterAdd()
	if !joins {
		return err
	}
	if g.first == nil {
		g.first = q
	} else {
		g.last.nextInGroup = q
	}
	g.last = q
	g.len++
	if g.len == groupSize {
		g.start()
	}
	return err
}

// start begins to drain the queues in g, and leaves g empty.
func (g *writeGroup) start() {
	if g.first != nil {
		go g.first.drainFunc()
	}
	*g = writeGroup{}
}
