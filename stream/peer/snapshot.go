package peer

import (
	"cmp"
	"errors"
	"iter"
	"time"

	"github.com/gamewire/gamewire/internal/pace"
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
// a state that the player already has. A player who is falling behind skips ticks, and
// one on datagrams may lose some, but three things always hold:
//
//   - A message that is sent after a snapshot is never handled while the client's state is
//     older than that snapshot.
//   - The last state that is sent arrives, before a kick too.
//   - An entity whose key left and returned, or is of another source, is reported to the
//     client as gone and come.
//
// A snapshot may be larger than Config.MaxSendSize. Players may join and leave the list at any
// time, or move to another source's list. The error is about the value alone, as for [Broadcast].
func BroadcastSnapshot[T any, P Snapshot[T], L Link](source *snapshot.Source[T], to []L, v *T) error {
	if err := source.Publish(v); err != nil {
		return err
	}
	return offerToEach[T, P](to, func(L, *outbox) (*snapshot.Source[T], error) { return source, nil })
}

// BroadcastViews is like [BroadcastSnapshot], but each player gets a state of its own,
// such as the entities near it. view returns that state, or nil to send nothing. It may
// return the same memory each time.
//
// If a view cannot be sent, the other players still get theirs, and the first error is returned.
func BroadcastViews[T any, P Snapshot[T], L Link](to []L, view func(L) *T) error {
	route := P(new(T)).WireRoute()
	return offerToEach[T, P](to, func(player L, o *outbox) (*snapshot.Source[T], error) {
		v := view(player)
		if v == nil {
			return nil, nil
		}
		source := sourceOfViews[T, P](o, route)
		return source, source.Publish(v)
	})
}

// offerToEach offers each player the newest state of the source that sourceOf gives, if any.
func offerToEach[T any, P Snapshot[T], L Link](to []L, sourceOf func(L, *outbox) (*snapshot.Source[T], error)) (first error) {
	declared := P(new(T))
	now := time.Now()
	pooled := pool.GetScratch()
	scratch := *pooled
	var group pace.Group
	defer group.Start()
	for _, player := range to {
		l := player.base()
		if l.acks != nil {
			first = cmp.Or(first, errors.New("peer: only a server can send snapshots"))
			continue
		}
		if !l.open.Load() {
			continue
		}
		if err := checkProtocol(l.protocol, declared); err != nil {
			first = cmp.Or(first, err)
			continue
		}
		if route := declared.WireRoute(); !l.theirVersion.Has(route.Class, route.Flag) {
			continue
		}
		source, err := sourceOf(player, l.outbox)
		if err != nil {
			first = cmp.Or(first, err)
		} else if source != nil {
			if !l.UsesDatagrams() {
				group.Add(l.conn)
			}
			l.outbox.offer(declared.WireRoute(), source, now, &scratch)
		}
	}
	pool.PutScratch(pooled, scratch[:cap(scratch)])
	return first
}

// sourceOfViews returns the source that holds one player's views of type T.
func sourceOfViews[T any, P Snapshot[T]](o *outbox, route message.Route) *snapshot.Source[T] {
	o.mu.Lock()
	defer o.mu.Unlock()
	f := o.feedOf(route)
	source, ok := f.views.(*snapshot.Source[T])
	if !ok {
		source = snapshot.NewSource[T, P]()
		f.views = source
	}
	return source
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
	applied := new(uint32)
	c.applied[route] = nil
	c.handlers.Handle(route.Class, route.Flag, func(c *Client, m message.Message) error {
		state := new(T)
		seq, err := replica.Apply(m.Content, state)
		if errors.Is(err, snapshot.ErrStale) || errors.Is(err, snapshot.ErrNoBaseline) {
			return nil // the server sends a full snapshot in the end
		}
		if err != nil {
			return err
		}
		*applied = seq
		c.applied[route] = applied
		c.lastInput.Store(c.arrivingInput)
		c.acks.add(route, seq)
		h(state, came, went)
		return c.handleEarly()
	})
}
