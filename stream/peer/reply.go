package peer

import (
	"context"
	"errors"
	"sync/atomic"
)

// Reply is the means to answer one call. Any goroutine may use it, and only the
// first answer counts. Answer every call, even a cancelled one: until then it counts
// against [Server.MaxCalls]. An answer to a player who has left is dropped.
type Reply[R Response[R]] struct {
	conn     *Conn
	ctx      context.Context
	name     string // of the request
	id       uint32
	answered atomic.Bool
}

// Send answers with a value. If that cannot be encoded or is too large, the error is
// logged and the call fails with [ErrInternal].
func (r *Reply[R]) Send(value R) {
	if r.finish() {
		answer(r.conn, r.id, r.name, value, nil)
	}
}

// Fail answers with an error, as a handler given to [HandleCall] does.
func (r *Reply[R]) Fail(err error) {
	if err == nil {
		err = errors.New("peer: Reply.Fail was given a nil error")
	}
	if r.finish() {
		r.conn.failCall(r.id, r.name, err)
	}
}

// Context returns a context that ends when the call is answered, when the client
// cancels it or gives up waiting, or when the connection ends.
func (r *Reply[R]) Context() context.Context { return r.ctx }

// finish frees the call's place, and reports whether this is its first answer.
func (r *Reply[R]) finish() bool {
	if r.answered.Swap(true) {
		return false
	}
	c := r.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unanswered[r.id]()
	if delete(c.unanswered, r.id); len(c.unanswered) == 0 {
		c.unanswered = nil // an idle player keeps no map
	}
	return true
}

// beginCall gives a call a place among the unanswered ones, or fails it if there is none.
func (c *Conn) beginCall(id uint32) (ctx context.Context, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unanswered) >= c.host.maxCalls {
		c.sendControl(control{flag: flagFailure, id: id, reason: reasonBusy})
		return nil, false
	}
	if c.unanswered == nil {
		c.unanswered = map[uint32]context.CancelFunc{}
	}
	// A child of c.ctx would leave a map and a channel in it for good, so Conn.cancelAll
	// passes on the end instead.
	ctx, c.unanswered[id] = context.WithCancel(context.WithoutCancel(c.ctx))
	if c.ctx.Err() != nil {
		c.unanswered[id]()
	}
	return ctx, true
}

func (c *Conn) isUnanswered(id uint32) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unanswered[id] != nil
}
