package peer

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/pace"
)

// defaultCallTimeout applies when the caller's context has no deadline.
const defaultCallTimeout = 30 * time.Second

var errCallTimeout = fmt.Errorf("no answer in %v: %w", defaultCallTimeout, context.DeadlineExceeded)

// Call sends a request and waits for its reply. Any number of goroutines may call at once.
//
// The error is a [*RemoteError] if the server failed the call, that of [Client.Wait]
// if the connection has ended, or matches ctx's if that ends first. Without a deadline
// in ctx, Call waits for 30 seconds. A call that was given up may still take effect.
func Call[Q Request[Q, R], R Response[R]](ctx context.Context, c *Client, request Q) (reply R, err error) {
	if !c.open.Load() {
		return reply, c.sendError(errNotConnected)
	}
	if err := checkProtocol(c.protocol, request); err != nil {
		return reply, err
	}
	if ctx.Err() != nil {
		return reply, fmt.Errorf("peer: call %s: %w", c.protocol.Names[request.WireRoute()], ctx.Err())
	}
	callers := c.calls.callers.Add(1)
	defer c.calls.callers.Add(-1)
	_, hasDeadline := ctx.Deadline()
	id, w, err := c.calls.add(hasDeadline)
	if err != nil {
		return reply, err
	}
	defer c.calls.release(w)
	if callers > 1 {
		pace.ExpectMore(c.conn)
	}
	if _, err := sendWrapped(&c.link, control.Message{Flag: control.Call, ID: id, Route: request.WireRoute()}, request); err != nil {
		c.calls.withdraw(id, w)
		return reply, err
	}
	gaveUp := false
	select {
	case <-w.answered:
		gaveUp = w.err == errCallTimeout
	case <-ctx.Done():
		gaveUp = c.calls.withdraw(id, w)
		if gaveUp {
			w.err = ctx.Err()
		}
	}
	if gaveUp {
		c.sendControl(control.Message{Flag: control.Cancel, ID: id})
		if !pace.Reading(c.conn) {
			w.err = fmt.Errorf("%w, while replies waited for a handler or for Drain", w.err)
		}
		return reply, fmt.Errorf("peer: call %s: %w", c.protocol.Names[request.WireRoute()], w.err)
	}
	if w.err != nil {
		return reply, w.err
	}
	return decodeFromServer[R](w.content)
}

// waiter is where the reader leaves one call's answer.
type waiter struct {
	answered chan struct{} // gets one value, after content and err are set
	content  []byte
	err      error
	deadline time.Time // or zero, if the caller has its own
}

// pendingCalls holds a client's unanswered calls.
type pendingCalls struct {
	callers atomic.Int32 // goroutines within Call

	mu      sync.Mutex
	waiting map[uint32]*waiter
	lastID  uint32
	ended   error
	// expiry is set for the earliest default deadline, or nil. Setting a timer for each call
	// would wake another thread, which costs a good part of a round trip.
	expiry *time.Timer
	// spare holds waiters to use again. A pool for the whole package would carry their
	// channels from one testing/synctest bubble to another, which panics.
	spare sync.Pool
}

// add returns an unused ID and a waiter for it, or the cause if the connection has ended.
func (p *pendingCalls) add(hasDeadline bool) (uint32, *waiter, error) {
	w, _ := p.spare.Get().(*waiter)
	if w == nil {
		w = &waiter{answered: make(chan struct{}, 1)}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended != nil {
		return 0, nil, p.ended
	}
	if p.waiting == nil {
		p.waiting = map[uint32]*waiter{}
	}
	for p.lastID++; p.waiting[p.lastID] != nil; {
		p.lastID++
	}
	p.waiting[p.lastID], w.deadline = w, time.Time{}
	if !hasDeadline {
		w.deadline = time.Now().Add(defaultCallTimeout)
		if p.expiry == nil {
			p.expiry = time.AfterFunc(defaultCallTimeout, p.expire)
		}
	}
	return p.lastID, w, nil
}

// expire fails the calls that are past their default deadline, and waits for the next.
func (p *pendingCalls) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var next time.Duration
	for id, w := range p.waiting {
		switch left := time.Until(w.deadline); {
		case w.deadline.IsZero():
		case left <= 0:
			delete(p.waiting, id)
			w.err = errCallTimeout
			w.answered <- struct{}{}
		case next == 0 || left < next:
			next = left
		}
	}
	p.expiry = nil
	if next > 0 {
		// Calls that expire close together share one pass over the map.
		p.expiry = time.AfterFunc(max(next, 100*time.Millisecond), p.expire)
	}
}

func (p *pendingCalls) release(w *waiter) {
	w.err = nil
	if cap(w.content) > 64<<10 {
		w.content = nil
	}
	p.spare.Put(w)
}

// withdraw gives up a call. If it reports false, the answer came first and is in w.
func (p *pendingCalls) withdraw(id uint32, w *waiter) bool {
	p.mu.Lock()
	waiting := p.waiting[id] == w
	if waiting {
		delete(p.waiting, id)
	}
	p.mu.Unlock()
	if !waiting {
		<-w.answered
	}
	return waiting
}

// answer completes a call, unless it has been given up.
func (p *pendingCalls) answer(id uint32, content []byte, err error) {
	p.mu.Lock()
	w := p.waiting[id]
	delete(p.waiting, id)
	p.mu.Unlock()
	if w != nil {
		w.content, w.err = append(w.content[:0], content...), err
		w.answered <- struct{}{}
	}
}

// failAll fails every pending call, and all later ones.
func (p *pendingCalls) failAll(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = cause
	if p.expiry != nil {
		p.expiry.Stop()
	}
	for _, w := range p.waiting {
		w.err = cause
		w.answered <- struct{}{}
	}
	p.waiting = nil
}
