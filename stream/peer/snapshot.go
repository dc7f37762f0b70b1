package peer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

// sequenceMask has the bits of a sequence number that a snapshot's first two bytes hold.
const sequenceMask = 1<<15 - 1

// Snapshot is a pointer to a struct T that has a //wire:snapshot directive.
type Snapshot[T any] interface {
	snapshot.Declared[T]
	message.Declared
}

// BroadcastSnapshot publishes v to source, and sends it to each player as changes from
// the last one that the player was sent. Call it every tick, even if nothing has changed: a
// player who is falling behind is skipped, and catches up with a later tick.
//
// Players may join and leave the list at any time, or move to another source's list. The
// error is about the value alone, as for [Broadcast].
func BroadcastSnapshot[T any, P Snapshot[T], L Link](source *snapshot.Source[T], to []L, v *T) error {
	err := source.Publish(v)
	if err != nil {
		return err
	}
	now := time.Now()
	scratch := pool.GetScratch()
	b := *scratch
	for _, player := range to {
		f, failure := readyFeed(player.base(), P(v), now)
		if f != nil {
			b = source.Append(b[:0], &f.viewer)
			failure = f.send(player.base(), b, now)
		}
		err = cmp.Or(err, failure)
	}
	pool.PutScratch(scratch, b)
	return err
}

// BroadcastViews is like [BroadcastSnapshot], but each player gets a state of its own,
// such as the entities near it. view returns that state, or nil to send nothing. It is
// not called for a player who is skipped, and may return the same memory each time.
//
// If a view cannot be sent, the other players still get theirs, and the first error is returned.
func BroadcastViews[T any, P Snapshot[T], L Link](to []L, view func(L) *T) (err error) {
	var zero T
	now := time.Now()
	scratch := pool.GetScratch()
	b := *scratch
	for _, player := range to {
		f, failure := readyFeed(player.base(), P(&zero), now)
		if f != nil {
			b, failure = sendView[T, P](player.base(), f, view(player), b[:0], now)
		}
		err = cmp.Or(err, failure)
	}
	pool.PutScratch(scratch, b)
	return err
}

// sendView sends v from the feed's own source. It encodes in b, which it returns.
func sendView[T any, P Snapshot[T]](l *link, f *feed, v *T, b []byte, now time.Time) ([]byte, error) {
	if v == nil {
		return b, nil
	}
	f.viewing.Lock()
	defer f.viewing.Unlock()
	source, ok := f.views.(*snapshot.Source[T])
	if !ok {
		source = snapshot.NewSource[T, P]()
		f.views = source
	}
	if err := source.Publish(v); err != nil {
		return b, err
	}
	b = source.Append(b, &f.viewer)
	return b, f.send(l, b, now)
}

// OnSnapshot passes each state of type T that the client receives to h, which may keep
// it. came and went are the entities that it has gained and lost since the last call, and
// may be used only until h returns. Snapshots are acknowledged automatically. A client
// whose handlers are slow gets fewer of them, and so stays near the present.
//
// OnSnapshot panics as [On] does.
func OnSnapshot[T any, P Snapshot[T]](c *Client, h func(state *T, came, went iter.Seq[snapshot.Entity])) {
	route, _ := checkHandler(c.protocol, P(new(T)), h == nil, &c.started)
	replica := snapshot.NewReplica[T, P]()
	came, went := replica.Came(), replica.Went()
	c.handlers.Handle(route.Class, route.Flag, func(c *Client, m message.Message) error {
		state := new(T)
		seq, err := replica.Apply(m.Content, state)
		if errors.Is(err, snapshot.ErrStale) || errors.Is(err, snapshot.ErrNoBaseline) {
			return nil // the server sends a full snapshot in the end
		}
		if err == nil {
			c.sendControl(control.Message{Flag: control.Ack, Route: route, Seq: seq})
			h(state, came, went)
		}
		return err
	})
}

// feed is the snapshots of one type that go to one player.
type feed struct {
	route  message.Route
	next   *feed // of the same player
	viewer snapshot.Viewer

	mu    sync.Mutex
	pacer pacer

	viewing sync.Mutex
	views   appender // the player's own source, for BroadcastViews
}

// appender is a *snapshot.Source of any type.
type appender interface {
	Append([]byte, *snapshot.Viewer) []byte
}

// find returns the feed of that route in the list that starts at f, or nil.
func (f *feed) find(route message.Route) *feed {
	for f != nil && f.route != route {
		f = f.next
	}
	return f
}

// readyFeed returns the link's feed for v's type, or nil if it is not to be sent to now.
func readyFeed[V message.Declared](l *link, v V, now time.Time) (*feed, error) {
	if l.isClient {
		return nil, errors.New("peer: only a server can send snapshots")
	}
	if !l.open.Load() {
		return nil, nil
	}
	if err := checkProtocol(l.protocol, v); err != nil {
		return nil, err
	}
	route := v.WireRoute()
	first := l.feeds.Load()
	for ; first.find(route) == nil; first = l.feeds.Load() {
		l.feeds.CompareAndSwap(first, &feed{route: route, next: first})
	}
	f := first.find(route)
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.pacer.allows(now) {
		return nil, nil
	}
	if f.pacer.nudges > 0 {
		// The player is silent, so it may have dropped the snapshots that the next would build on.
		f.viewer.Forget()
	}
	return f, nil
}

func (f *feed) send(l *link, content []byte, now time.Time) error {
	// The lock keeps a quick acknowledgement from coming before the record of the send.
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := l.conn.Send(message.Message{Class: f.route.Class, Flag: f.route.Flag, Content: content}); err != nil {
		return l.sendError(err)
	}
	// A stream loses nothing, so the next snapshot can build on this one. Acknowledgements then
	// only set the pace, and no player can choose baselines that are dear to encode or to send.
	f.viewer.Delivered()
	f.pacer.sent(binary.BigEndian.Uint16(content)&sequenceMask, now)
	return nil
}

// acknowledged handles a client's Ack. One for a type that it was never sent is ignored.
func (l *link) acknowledged(route message.Route, seq uint32) {
	if f := l.feeds.Load().find(route); f != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.pacer.acknowledged(uint16(seq&sequenceMask), time.Now())
	}
}
