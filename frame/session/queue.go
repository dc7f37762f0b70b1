package session

import (
	"context"
	"sync"

	"github.com/gamewire/gamewire/frame"
)

const (
	// frameOverhead covers an event's slot, twice as the ring doubles, and the
	// frame's own header. It makes the limit in bytes a limit in count too.
	frameOverhead = 256

	// maxBacklog is how many roster events may wait before joins are held back.
	maxBacklog = 1024

	// A ring of more slots than this is given back when it empties.
	keptSlots = 1024
)

// queue holds events, first in and first out. Frames are dropped past a limit in
// bytes; roster events never are.
type queue struct {
	maxBytes int
	wake     chan struct{} // holds a token if there may be something to take

	mu        sync.Mutex
	ring      []Event // its length is a power of two
	head, len int
	bytes     int   // the cost of the waiting frames
	roster    int   // the number of waiting joins and leaves
	err       error // comes after the last event
}

func newQueue(maxBytes int) *queue { return &queue{maxBytes: maxBytes, wake: make(chan struct{}, 1)} }

// cost returns what e adds to the queue's two tallies.
func cost(e *Event) (bytes, roster int) {
	switch f := e.Frame.(type) {
	case frame.Data:
		return frameOverhead + len(f.Payload), 0
	case frame.Raw:
		return frameOverhead + len(f.Payload), 0
	case frame.Text:
		return frameOverhead + len(f.Body), 0
	default:
		return 0, 1
	}
}

// push adds e, and reports whether there was room.
func (q *queue) push(e *Event) bool {
	bytes, roster := cost(e)
	q.mu.Lock()
	defer q.mu.Unlock()
	if e.Kind == Received && q.bytes > 0 && bytes > q.maxBytes-q.bytes {
		return false
	}
	if q.len == len(q.ring) {
		grown := make([]Event, max(2*q.len, 16))
		copy(grown[copy(grown, q.ring[q.head:]):], q.ring[:q.head])
		q.ring, q.head = grown, 0
	}
	q.ring[(q.head+q.len)&(len(q.ring)-1)] = *e
	q.len, q.bytes, q.roster = q.len+1, q.bytes+bytes, q.roster+roster
	q.signal()
	return true
}

// pop takes the oldest event. If there is none, it returns the error that the
// queue was closed with, if any.
func (q *queue) pop() (e Event, ok bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.len > 1 || q.err != nil {
		q.signal() // another receiver may be waiting
	}
	if q.len == 0 {
		return Event{}, false, q.err
	}
	e, q.ring[q.head] = q.ring[q.head], Event{}
	bytes, roster := cost(&e)
	q.head = (q.head + 1) & (len(q.ring) - 1)
	q.len, q.bytes, q.roster = q.len-1, q.bytes-bytes, q.roster-roster
	if q.len == 0 && len(q.ring) > keptSlots {
		q.ring, q.head = nil, 0
	}
	return e, true, nil
}

func (q *queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *queue) close(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = err
	q.signal()
}

func (q *queue) backlogged() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.roster >= maxBacklog
}

func (q *queue) receive(ctx context.Context) (Event, error) {
	if err := ctx.Err(); err != nil {
		return Event{}, err
	}
	for {
		if e, ok, err := q.pop(); ok || err != nil {
			return e, err
		}
		select {
		case <-q.wake:
		case <-ctx.Done():
			return Event{}, ctx.Err()
		}
	}
}

// drain yields only what waited when it began, so that a flood cannot keep a
// game tick from ending.
func (q *queue) drain(yield func(Event, error) bool) {
	q.mu.Lock()
	waiting, closed := q.len, q.err
	q.mu.Unlock()
	for range waiting {
		e, ok, _ := q.pop()
		if !ok {
			break
		}
		if !yield(e, nil) {
			return
		}
	}
	if closed != nil {
		yield(Event{}, closed)
	}
}
