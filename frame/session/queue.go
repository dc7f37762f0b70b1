package session

import (
	"context"
	"sync"
)

// maxBacklog is how many joins and leaves may wait in the queue. They are never dropped,
// so from then on the rules admit no new player.
const maxBacklog = 1024

// queue hands events from the rules to the application's goroutines.
type queue struct {
	wake chan struct{} // has a value when a receiver should check the queue again

	mu     sync.Mutex
	events fairQueue
	err    error // why the queue was closed; receivers get it after the last event
}

func newQueue(maxBytes, share int) *queue {
	return &queue{events: fairQueue{maxBytes: maxBytes, share: share}, wake: make(chan struct{}, 1)}
}

// push adds e, and returns how many frames were dropped for lack of room.
func (q *queue) push(e *Event) (dropped int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	dropped = q.events.add(e)
	q.signal()
	return dropped
}

// pop takes the next event. If there is none, it returns the error that the
// queue was closed with, if any.
func (q *queue) pop() (e Event, ok bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.events.len > 1 || q.err != nil {
		q.signal() // another receiver may be waiting
	}
	if q.events.len == 0 {
		return Event{}, false, q.err
	}
	return q.events.take(), true, nil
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
	return q.events.roster >= maxBacklog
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

// drain yields only as many events as waited when it began, so that a flood
// cannot keep a game tick from ending.
func (q *queue) drain(yield func(Event, error) bool) {
	q.mu.Lock()
	waiting, closed := q.events.len, q.err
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
