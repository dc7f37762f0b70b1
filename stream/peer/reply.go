package peer

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
)

// Reply is the means to answer one call. Any goroutine may use it, and only the
// first answer counts. Answer every call, even a cancelled one: until then it counts
// against [Server.MaxCalls]. An answer to a player who has left is dropped, and so
// is one to a zero Reply, which suits a test of game logic.
type Reply[R Response[R]] struct {
	conn     *Conn
	ctx      context.Context
	name     string // of the request
	id       uint32
	place    *place
	cleanup  runtime.Cleanup
	answered atomic.Bool
}

// Send answers with a value. If that cannot be encoded or is too large, the error is
// logged and the call fails with [ErrInternal].
func (r *Reply[R]) Send(value R) {
	if r.finish() {
		answer(r.conn, r.id, r.name, value, nil)
		r.conn.unsent.Add(-1)
	}
}

// Fail answers with an error, as a handler given to [HandleCall] does.
func (r *Reply[R]) Fail(err error) {
	if err == nil {
		err = errors.New("peer: Reply.Fail was given a nil error")
	}
	if r.finish() {
		r.conn.failCall(r.id, r.name, err)
		r.conn.unsent.Add(-1)
	}
}

// Context returns a context that ends when the call is answered, when the client
// cancels it or gives up waiting, or when the connection ends.
func (r *Reply[R]) Context() context.Context {
	if r.ctx == nil {
		return context.Background()
	}
	return r.ctx
}

// finish frees the call's place, and reports whether this is its first answer.
func (r *Reply[R]) finish() bool {
	if r.conn == nil || r.answered.Swap(true) {
		return false
	}
	c := r.conn
	r.cleanup.Stop()
	c.host.places.release(r.place)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unanswered[r.id]()
	delete(c.unanswered, r.id)
	if len(c.unanswered) == 0 {
		c.unanswered = nil // an idle player keeps no map
	}
	return true
}

// newReply returns the Reply for a call whose request takes that much memory. If there is
// no place for the call, it fails the call and returns nil.
func newReply[R Response[R]](c *Conn, id uint32, name string, memory int64) *Reply[R] {
	p := &place{network: c.network, memory: callMemory + memory}
	ctx, whyNot := c.beginCall(id, name, p)
	if ctx == nil {
		c.sendFailure(id, name, control.Busy, whyNot)
		return nil
	}
	r := &Reply[R]{conn: c, ctx: ctx, id: id, name: name, place: p}
	// A handler that forgets a Reply must not take a place from the whole server for good.
	r.cleanup = runtime.AddCleanup(r, c.host.places.release, p)
	return r
}

// standing returns the standing of a new call. c.mu is locked.
func (c *Conn) standing(p *place) standing {
	const settledAfter, fewCalls = time.Second, 8
	switch {
	case p.memory > maxModestCall || c.ended:
		return standingAny
	case len(c.unanswered) < fewCalls && time.Since(c.epoch) >= settledAfter:
		return standingSettled
	case len(c.unanswered) == 0:
		return standingFirst
	}
	return standingAny
}

// beginCall gives a call a place among the unanswered ones, and returns its context. If there is no
// place, it returns nil and the text to fail the call with.
func (c *Conn) beginCall(id uint32, name string, p *place) (ctx context.Context, whyNot string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unanswered) >= c.host.maxCalls {
		return nil, ""
	}
	if !c.host.places.take(p, c.standing(p)) {
		c.log(slog.LevelWarn, "peer: refusing calls over the limit for an address or the server, which follows MaxCalls", "handler", name)
		return nil, busyText
	}
	c.unsent.Add(1)
	if c.unanswered == nil {
		c.unanswered = map[uint32]context.CancelFunc{}
	}
	// A child of c.ctx would leave a map and a channel in it for good, so Conn.cancelAll
	// passes on the end instead.
	ctx, c.unanswered[id] = context.WithCancel(context.WithoutCancel(c.ctx))
	if c.ctx.Err() != nil {
		c.unanswered[id]()
	}
	return ctx, ""
}

func (c *Conn) isUnanswered(id uint32) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unanswered[id] != nil
}
