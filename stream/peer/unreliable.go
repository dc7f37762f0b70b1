package peer

import (
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

// An unreliable message goes in a datagram if it can, and otherwise on the stream, in the control
// message Unreliable. That gives it an order, so that it is not handled after a newer one that went
// the other way. A connection that was offered no datagrams sends it as any other message.

// UsesDatagrams reports whether snapshots and unreliable messages now travel in datagrams. If not,
// they travel on the stream.
func (l *link) UsesDatagrams() bool { return l.open.Load() && l.datagrams != nil && l.datagrams.isUp() }

// datagramPath is a server's or a client's end of the datagrams.
type datagramPath interface {
	isUp() bool
	// trySend sends or drops m, and reports false if it must go on the stream instead.
	trySend(m message.Message) bool
	nextOrder() uint32
}

func (l *link) isUnreliable(m message.Message) bool {
	return l.datagrams != nil && l.protocol.Unreliable[routeOf(m)]
}

func (l *link) sendUnreliable(m message.Message) (err error) {
	if l.datagrams.trySend(m) {
		return nil
	}
	withWrapped(l.datagrams.nextOrder(), m, func(wrapped message.Message) { err = l.send(wrapped) })
	return err
}

// wrapperSize is what the control message Unreliable adds to a content.
const wrapperSize = 4 + 2

// withWrapped lends use the control message Unreliable that holds m.
func withWrapped(order uint32, m message.Message, use func(message.Message)) {
	scratch := pool.GetScratch()
	content := control.Message{Flag: control.Unreliable, Order: order, Route: routeOf(m), Content: m.Content}.AppendContent(*scratch)
	use(message.Message{Class: control.Class, Flag: control.Unreliable, Content: content})
	pool.PutScratch(scratch, content)
}

func routeOf(m message.Message) message.Route { return message.Route{Class: m.Class, Flag: m.Flag} }

// innerMessage returns the message that a control message holds.
func innerMessage(wrapper control.Message) message.Message {
	return message.Message{Class: wrapper.Route.Class, Flag: wrapper.Route.Flag, Content: wrapper.Content}
}

// appendShort appends a small control message in a datagram's form.
func appendShort(dst []byte, m control.Message) []byte {
	var content [16]byte
	return datagram.AppendMessage(dst, message.Message{Class: control.Class, Flag: m.Flag, Content: m.AppendContent(content[:0])})
}

// orders has the order of the last unreliable message of each type that was handled.
type orders map[message.Route]uint32

// admit reports whether a message of that order is still worth handling, and records it.
func (o *orders) admit(protocol *message.Protocol, route message.Route, order uint32) bool {
	if order < (*o)[route] {
		return false
	}
	if _, declared := protocol.Names[route]; declared { // or a peer could fill the map
		if *o == nil {
			*o = orders{}
		}
		(*o)[route] = order
	}
	return true
}

// trySend implements [datagramPath].
//
// A message must not be handled before the snapshots that were sent before it, and those may be
// lost. So it is preceded by the control message After for each that is not acknowledged yet.
func (p *path) trySend(m message.Message) bool {
	o := p.conn.outbox
	if !p.isUp() || len(m.Content) > min(datagram.MaxPiece-datagram.MaxHeaderSize, p.conn.host.maxSendSize-wrapperSize) {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	pooled := pool.GetScratch()
	messages := *pooled
	defer func() { pool.PutScratch(pooled, messages) }()
	for _, f := range o.feeds {
		if !f.offeredAt.IsZero() {
			// The player is behind, so the message is dropped as its snapshot was skipped. But one
			// who acknowledges nothing would never get any.
			return !f.pacer.lastAck.IsZero()
		}
		if seq, inFlight := f.pacer.newestInFlight(); inFlight {
			messages = appendShort(messages, control.Message{Flag: control.After, Route: f.route, Seq: uint32(seq)})
		}
	}
	messages = datagram.AppendMessage(messages, m)
	p.send(messages, time.Now())
	return true
}

// unwrap returns the message that a player's control message Unreliable holds. It reports false if
// there is nothing to handle.
func (p *player[P]) unwrap(m message.Message) (inner message.Message, ok bool) {
	wrapper, err := control.Parse(m.Flag, m.Content)
	if err != nil {
		p.rejectBytes(err)
		return inner, false
	}
	return innerMessage(wrapper), wrapper.Route.Class != control.Class && p.orders.admit(p.protocol, wrapper.Route, wrapper.Order)
}

// handleDatagramsDirectly is for Server.Serve, where the player's own goroutine waits for the
// stream. It starts another for the messages of datagrams, which takes turns with that one through
// the given lock. The function that it returns stops it.
func (p *player[P]) handleDatagramsDirectly(turn turnLock) (stop func()) {
	waiting := make(chan message.Message, 16)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		defer p.end(errHandlerExited, control.InternalError, "") // it has ended already, in any other case
		defer p.recoverPanic()
		for {
			select {
			case m := <-waiting:
				p.handleInTurn(turn, m)
			case <-stopping:
				return
			}
		}
	}()
	p.path.deliverTo(func(m message.Message) {
		if len(waiting) < cap(waiting) { // there is no other sender
			waiting <- m.Clone()
		}
	})
	return func() {
		close(stopping)
		<-stopped
	}
}

// turnLock keeps the handlers of a stream and those of its datagrams from running at once. It is a
// channel, because testing/synctest's clock stops while a goroutine waits for a sync.Mutex. A nil
// one does nothing.
type turnLock chan struct{}

func (t turnLock) lock() {
	if t != nil {
		t <- struct{}{}
	}
}

func (t turnLock) unlock() {
	if t != nil {
		<-t
	}
}
