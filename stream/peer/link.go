package peer

import (
	"cmp"
	"context"
	"encoding"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/fingerprint"
	"github.com/gamewire/gamewire/internal/marshal"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/resume"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// Link is one end of a connection: a [*Conn], a [*Client], or a type of your own
// that embeds one, such as a player.
type Link interface{ base() *link }

// link is what a Conn and a Client have in common.
type link struct {
	conn   *stream.Conn // a client's may be used only once open has been true
	ctx    context.Context
	cancel context.CancelCauseFunc

	version   uint8 // of the control messages
	protocol  *message.Protocol
	relay     *resume.Conn        // beneath conn, or nil if the connection cannot resume
	datagrams datagramPath        // or nil, if the server has offered none
	watch     func(Traffic) error // or nil
	// theirVersion is set in a server's handshake, unless the player has the server's own.
	theirVersion *fingerprint.Summary

	// A server's link has an outbox, and a client's has acks. owes says that something waits in
	// there, which goes before the next message.
	outbox *outbox
	acks   *ackBox
	owes   atomic.Bool

	rttMicros   atomic.Uint32
	skipped     atomic.Int64
	loggedUnfit atomic.Bool // a message has been skipped for a value that did not fit
	open        atomic.Bool // between the handshake and the end
}

func (l *link) base() *link { return l }

// Context returns a context that ends with the connection. [context.Cause] says why.
func (l *link) Context() context.Context {
	if l.ctx == nil {
		return context.Background() // a zero Conn never ends
	}
	return l.ctx
}

// RTT returns the smoothed round-trip time. It is zero for the first round trip or two.
func (l *link) RTT() time.Duration { return time.Duration(l.rttMicros.Load()) * time.Microsecond }

// Reconnecting reports whether the socket has broken, and the session waits for another. What is
// sent meanwhile arrives once the session has resumed. See [Server.ResumeWindow].
func (l *link) Reconnecting() bool { return l.open.Load() && l.relay != nil && l.relay.IsBroken() }

// Skipped returns how many of the peer's messages had no handler here, or a value that this side
// cannot hold, as when the peer has a newer version of the protocol. On a server it also counts
// those that [Server.Watch] refused.
func (l *link) Skipped() int64 { return l.skipped.Load() }

// Send encodes v and queues it, without blocking, and on Linux without allocating. Messages
// arrive once and in order, unless their directive ends in "unreliable". Those may be lost and
// keep no order with other messages, but are never handled twice or after a newer one of their type.
//
// A value that cannot be encoded, or is too large, is a [*message.Error]. One of another
// protocol is [message.ErrIncompatible]. Neither is sent, and neither harms the connection.
//
// On a server those are the only errors. A player who has gone, or is dropped for
// being too slow, is reported to leave instead, so a handler can return the error of
// a send to another player without putting its own player at risk. On a client, Send
// also fails once the connection is broken or has ended, and [Client.Wait] has the reason.
func Send[M Message](to Link, v M) error {
	l := to.base()
	if !l.open.Load() {
		return l.sendError(errNotConnected)
	}
	if err := checkProtocol(l.protocol, v); err != nil {
		return err
	}
	if err := marshal.Lend(v, l.sendDeclared); err != nil {
		return l.sendError(err)
	}
	return nil
}

func (l *link) sendDeclared(m message.Message) error {
	send := l.send
	if l.isUnreliable(m) {
		send = l.sendUnreliable
	}
	err := send(m)
	if err == nil {
		l.noteSent("message", m)
	}
	return err
}

// send queues m, after whatever must go before it.
func (l *link) send(m message.Message) error {
	switch {
	case !l.owes.Load():
	case l.acks != nil:
		l.acks.precede()
	case l.outbox.precede(m):
		return nil
	}
	err := l.conn.Send(m)
	if err != nil && l.outbox != nil && !isAboutBytes(err) {
		// The player's reader would end the connection, but it may be waiting for the game loop.
		// Until then, answers and snapshots would be encoded for nobody, and cost no ration.
		l.open.Store(false)
	}
	return err
}

// sendError returns what the caller of a failed send is told.
func (l *link) sendError(err error) error {
	switch {
	case isAboutBytes(err):
		return err
	case l.acks == nil: // a server
		return nil
	case l.ctx.Err() != nil:
		return context.Cause(l.ctx)
	}
	return err
}

// Broadcast encodes v once and sends it to each link. Its error is about the value
// alone, as for [Send] on a server.
func Broadcast[L Link, M Message](to []L, v M) error {
	return marshal.Lend(v, func(m message.Message) error {
		list := connLists.Get().(*[]*stream.Conn)
		var err error
		var checked *message.Protocol // most often all receivers have the same
		for _, receiver := range to {
			l := receiver.base()
			if !l.open.Load() {
				continue
			}
			if l.protocol != checked {
				if foreign := checkProtocol(l.protocol, v); foreign != nil {
					err = foreign
					continue
				}
				checked = l.protocol
			}
			if !l.owes.Load() && !l.isUnreliable(m) {
				*list = append(*list, l.conn)
				l.noteSent("message", m)
			} else if failure := l.sendDeclared(m); failure != nil && isAboutBytes(failure) {
				err = failure
			}
		}
		err = cmp.Or(stream.Broadcast(*list, m), err)
		clear(*list)
		*list = (*list)[:0]
		connLists.Put(list)
		return err
	})
}

var connLists = sync.Pool{New: func() any { return new([]*stream.Conn) }}

// sendControl queues m whatever the size limit is, after whatever must go before it. Most
// callers ignore a failure, because it also ends the connection's reads.
func (l *link) sendControl(m control.Message) error {
	switch {
	case !l.owes.Load():
	case l.acks != nil:
		l.acks.precede()
	default:
		l.outbox.sendAll()
	}
	return l.queueControl(m)
}

// queueControl queues messages at once, in one piece.
func (l *link) queueControl(messages ...control.Message) error {
	scratch := pool.GetScratch()
	b := *scratch
	for _, m := range messages {
		b = m.Append(b)
	}
	err := l.conn.SendEncoded(b)
	pool.PutScratch(scratch, b)
	return err
}

// sendWrapped queues a Call or a Reply that holds v, and returns the size of v's content. If v is
// at fault, unsent says why.
func sendWrapped[V encoding.BinaryAppender](l *link, wrapper control.Message, v V) (size int, unsent error) {
	scratch := pool.GetScratch()
	start := wrapper.AppendContent(*scratch)
	b, err := v.AppendBinary(start)
	if err == nil {
		err = l.send(message.Message{Class: control.Class, Flag: wrapper.Flag, Content: b})
		if err != nil && !isAboutBytes(err) {
			err = nil
		}
	}
	pool.PutScratch(scratch, b)
	return len(b) - len(start), err
}

// withCount adds a session's count of received bytes to a Ping or a Pong.
func (l *link) withCount(m control.Message) control.Message {
	if l.relay != nil {
		m.Received = l.relay.Received()
		m.HasReceived = true
	}
	return m
}

// confirm takes the peer's count from a Ping or a Pong.
func (l *link) confirm(m control.Message) {
	if l.relay != nil && m.HasReceived {
		l.relay.Confirm(m.Received)
	}
}
