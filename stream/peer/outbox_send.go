package peer

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

// sendReliably sends the last state that was offered on the stream.
func (o *outbox) sendReliably(f *feed, now time.Time, scratch *[]byte) {
	f.offeredAt = time.Time{}
	f.unsureAt = time.Time{}
	*scratch = f.stream.Append((*scratch)[:0])
	o.send(f, *scratch, now)
}

// sendInDatagram sends the state that was offered, and reports false if it must go on the stream.
func (o *outbox) sendInDatagram(f *feed, now time.Time, scratch *[]byte) bool {
	const room = datagram.MaxPieces*datagram.MaxPiece - datagram.MaxHeaderSize - wrapperSize
	path := o.conn.path
	if !path.isUp() || len(o.held) > 0 {
		return false
	}
	content := f.stream.AppendUnreliable((*scratch)[:0], room)
	*scratch = content
	if len(content) == 0 {
		return false
	}
	f.offeredAt = time.Time{}
	f.unsureAt = now
	o.withMessage(f, content, now, func(m message.Message) {
		withScratch(func(short *[]byte) {
			*short = datagram.AppendMessage((*short)[:0], m)
			path.send(*short, now)
		})
	})
	return true
}

// repeatLost sends each feed's last state on the stream, if it went in a datagram that has not been
// acknowledged in that long.
func (o *outbox) repeatLost(now time.Time, timeout time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, f := range o.feeds {
		if !f.unsureAt.IsZero() && now.Sub(f.unsureAt) >= timeout {
			withScratch(func(scratch *[]byte) { o.sendReliably(f, now, scratch) })
		}
	}
}

// withMessage lends send the message of a snapshot, and records that it has been sent.
func (o *outbox) withMessage(f *feed, content []byte, now time.Time, send func(message.Message)) {
	m := message.Message{Class: f.route.Class, Flag: f.route.Flag, Content: content}
	if f.lastInput == 0 || o.conn.version < 3 {
		send(m)
	} else {
		withScratch(func(wrapped *[]byte) {
			wrapper := control.Message{Flag: control.AfterInput, LastInput: uint32(f.lastInput), Route: f.route, Content: content}
			*wrapped = wrapper.AppendContent((*wrapped)[:0])
			send(message.Message{Class: control.Class, Flag: control.AfterInput, Content: *wrapped})
		})
	}
	o.conn.noteSent("snapshot", m)
	f.fullSince = time.Time{}
	f.pacer.sent(binary.BigEndian.Uint16(content)&sequenceMask, now)
}

// send queues a snapshot on the stream, unless content is empty.
func (o *outbox) send(f *feed, content []byte, now time.Time) {
	if len(content) == 0 || o.closed {
		return
	}
	c := o.conn
	if c.version < 2 && len(content) > c.host.maxSendSize {
		o.refuseOldClient(len(content))
		return
	}
	if len(content) >= maxUnread {
		c.host.largeSnapshotAt.Store(now.UnixNano())
	}
	o.withMessage(f, content, now, pace.Of(c.conn).SendAnySize)
}

// refuseOldClient ends the connection of a client of commit d6cb0cb, which reads no message
// over Config.MaxSendSize. It would otherwise stay connected with no world.
func (o *outbox) refuseOldClient(size int) {
	c := o.conn
	o.closed = true
	c.open.Store(false)
	text := fmt.Sprintf("the world takes %d bytes, and this version of the client reads %d", size, c.host.maxSendSize)
	c.log(slog.LevelWarn, "peer: dropping a client that is too old for a snapshot over Config.MaxSendSize", "size", size)
	// On a goroutine, since the Conn's lock is taken before the outbox's.
	go c.expel(remoteError(control.Incompatible, text), control.Incompatible, text)
}
