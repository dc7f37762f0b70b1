package peer

import (
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

// outbox sends one player's snapshots, and keeps its messages in order with them.
//
// A player who is falling behind is not sent a snapshot at once. The snapshot waits here, and
// the next one replaces it. But a message may refer to the state before it, and the last state
// must arrive. So a waiting snapshot goes out before any message, and when none replaces it.
//
// A game that sends a message on every tick would then never skip one, and a slow player would
// fall behind without end. So once a player is a second behind, its messages wait here too.
//
// A snapshot that went in a datagram may be lost, so until it is acknowledged it counts as waiting
// too. It is repeated on the stream before any message, and when no later one has gone for a while.
type outbox struct {
	conn *Conn

	mu     sync.Mutex
	feeds  []*feed
	held   []byte // whole messages, which follow the snapshots that wait
	heldAt time.Time
	timer  *time.Timer
	armed  bool
	closed bool

	// welcome waits for the first thing to be sent, so that a player whom join refuses gets none.
	welcome      []byte
	shortestPing time.Duration
}

// feed is the snapshots of one type that go to one player.
type feed struct {
	route  message.Route
	stream snapshot.Feed
	pacer  pacer

	source    offerer   // of the last offer
	views     offerer   // the player's own source, for BroadcastViews
	offeredAt time.Time // or zero, if no snapshot waits
	fullSince time.Time // or zero, unless the next snapshot is a full one
	unsureAt  time.Time // when the last was sent in a datagram, or zero if it is sure to arrive
	lastInput uint64    // the Conn's, at the last offer
}

// offerer is a *snapshot.Source of any type.
type offerer interface {
	Offer([]byte, *snapshot.Feed) []byte
}

const (
	// checkInterval is how often an outbox looks at what waits, if no broadcast does.
	checkInterval = 100 * time.Millisecond
	// longestHold is how long a message may wait, or a snapshot that nothing replaces.
	longestHold = time.Second
	maxHeld     = 8 << 10
	// maxSnapshotSize is more than any snapshot takes.
	maxSnapshotSize = 64 << 20
	// longestTurn is how long a newcomer may wait for others to receive a large world.
	longestTurn = 10 * time.Second
)

// feedOf returns the feed of a route, which it adds if need be. o.mu is locked.
func (o *outbox) feedOf(route message.Route) *feed {
	for _, f := range o.feeds {
		if f.route == route {
			return f
		}
	}
	f := &feed{route: route}
	f.stream.Patches = o.conn.version >= 2
	o.feeds = append(o.feeds, f)
	return f
}

// offer sends the newest state of source, or lets it wait. It may use scratch to encode in.
func (o *outbox) offer(route message.Route, source offerer, now time.Time, scratch *[]byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	o.sendWelcome()
	f := o.feedOf(route)
	if f.source != source {
		if len(o.held) > 0 {
			o.flush(now, scratch) // one of them may announce the new room
		}
		f.source = source
		f.fullSince = now
	}
	*scratch = source.Offer((*scratch)[:0], &f.stream)
	o.send(f, *scratch, now) // most often nothing
	f.offeredAt = now
	f.lastInput = o.conn.lastInput.Load()
	o.sendWhatMayGo(now, scratch)
}

// sendWhatMayGo sends the snapshots that the player is ready for. o.mu is locked.
func (o *outbox) sendWhatMayGo(now time.Time, scratch *[]byte) {
	waiting := false
	for _, f := range o.feeds {
		if f.offeredAt.IsZero() {
			continue
		}
		if f.pacer.giveUpOnFlight(now) {
			f.stream.Restart()
			f.fullSince = now
		}
		switch {
		case now.Sub(f.offeredAt) >= longestHold:
			o.sendReliably(f, now, scratch)
		case !o.hasRoomFor(f, now) || !f.pacer.allows(now, o.shortestPing):
			waiting = true
		case !o.sendInDatagram(f, now, scratch):
			o.sendReliably(f, now, scratch)
		}
	}
	if len(o.held) > 0 && (!waiting || now.Sub(o.heldAt) >= longestHold) {
		o.flush(now, scratch)
		return
	}
	o.updateOwes()
	if waiting {
		o.checkLater()
	}
}

// updateOwes tells the link whether anything must go before the next message.
func (o *outbox) updateOwes() {
	owes := len(o.held) > 0 || o.welcome != nil || slices.ContainsFunc(o.feeds, (*feed).isOwed)
	if o.conn.owes.Load() != owes { // a load costs far less than a store
		o.conn.owes.Store(owes)
	}
}

// isOwed reports whether the player may never get the last state that was offered.
func (f *feed) isOwed() bool { return !f.offeredAt.IsZero() || !f.unsureAt.IsZero() }

// hasRoomFor reports whether the send queues and the datagram path can take a feed's next snapshot.
func (o *outbox) hasRoomFor(f *feed, now time.Time) bool {
	if o.conn.hasUnreadOutput() || o.conn.path.isUp() && !o.conn.path.hasRoomForSnapshot(now) {
		return false
	}
	// When a crowd joins a large world, their copies of it could pass Config.MaxMemory, and some
	// would be dropped. So they take turns.
	if f.fullSince.IsZero() || now.Sub(f.fullSince) >= longestTurn || !o.conn.account.IsCrowded() {
		return true
	}
	return now.Sub(time.Unix(0, o.conn.host.largeSnapshotAt.Load())) >= longestTurn
}

// flush sends all that waits. o.mu is locked.
func (o *outbox) flush(now time.Time, scratch *[]byte) {
	o.sendWelcome()
	for _, f := range o.feeds {
		if f.isOwed() {
			o.sendReliably(f, now, scratch)
		}
	}
	if len(o.held) > 0 && !o.closed {
		o.conn.conn.SendEncoded(o.held) // a failure also ends the connection's reads
	}
	o.held = nil
	o.updateOwes()
}

func (o *outbox) sendWelcome() {
	if o.welcome != nil {
		o.conn.conn.SendEncoded(o.welcome)
		o.conn.ping()
		o.welcome = nil
	}
}

// owe makes welcome, which is whole messages, the first thing to be sent.
func (o *outbox) owe(welcome []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.welcome = welcome
	o.conn.owes.Store(true)
}

// hasWelcomed reports whether the Welcome has been sent.
func (o *outbox) hasWelcomed() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.welcome == nil
}

// withdrawWelcome drops a Welcome that has not been sent.
func (o *outbox) withdrawWelcome() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.welcome = nil
}

// precede is called before m is sent. It either sends what waits, or keeps m and reports true.
func (o *outbox) precede(m message.Message) (held bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := time.Now()
	fits := len(m.Content) <= min(o.conn.host.maxSendSize, maxHeld-len(o.held)-message.HeaderLen)
	if fits && (len(o.held) > 0 || o.isFarBehind(now)) {
		if len(o.held) == 0 {
			o.heldAt = now
		}
		o.held, _ = m.AppendBinary(o.held) // it fails only for a size that does not fit
		return true
	}
	withScratch(func(scratch *[]byte) { o.flush(now, scratch) })
	return false
}

func (o *outbox) isFarBehind(now time.Time) bool {
	for _, f := range o.feeds {
		if !f.offeredAt.IsZero() && (f.pacer.isFarBehind(now) || o.conn.Reconnecting()) {
			return true
		}
	}
	return false
}

// sendAll sends all that waits.
func (o *outbox) sendAll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	withScratch(func(scratch *[]byte) { o.flush(time.Now(), scratch) })
}

// checkLater makes sure that what waits is looked at again. o.mu is locked.
func (o *outbox) checkLater() {
	switch {
	case o.armed:
	case o.timer == nil:
		o.timer = time.AfterFunc(checkInterval, o.check)
	default:
		o.timer.Reset(checkInterval)
	}
	o.armed = true
}

func (o *outbox) check() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.armed = false
	now := time.Now()
	for _, f := range o.feeds {
		if f.pacer.takeProbe(now) {
			o.conn.ping()
		}
	}
	withScratch(func(scratch *[]byte) { o.sendWhatMayGo(now, scratch) })
}

// acknowledged handles a client's Ack. One for a type that it was never sent is ignored.
func (o *outbox) acknowledged(route message.Route, seq uint32) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, f := range o.feeds {
		if f.route != route {
			continue
		}
		f.stream.Ack(seq)
		f.pacer.acknowledged(uint16(seq&sequenceMask), time.Now())
		if _, inFlight := f.pacer.newestInFlight(); !inFlight {
			f.unsureAt = time.Time{}
		}
	}
}

// ponged records that the client has received all that was sent a round trip ago.
func (o *outbox) ponged(roundTrip time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.shortestPing == 0 || roundTrip < o.shortestPing {
		o.shortestPing = roundTrip
	}
	now := time.Now()
	for _, f := range o.feeds {
		f.pacer.arrived(now.Add(-roundTrip), now)
	}
}

// close drops what waits, and lets go of the sources and their states.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.feeds, o.held = nil, nil
	if o.timer != nil {
		o.timer.Stop()
	}
}

// withScratch lends a buffer to use, which may replace it with a larger one.
func withScratch(use func(scratch *[]byte)) {
	pooled := pool.GetScratch()
	scratch := *pooled
	use(&scratch)
	pool.PutScratch(pooled, scratch[:cap(scratch)])
}
