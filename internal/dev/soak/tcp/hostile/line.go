package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

var worldRoute = new(World).WireRoute()

// line is a player's connection, spoken by hand. A peer.Client cannot misbehave, and
// hundreds that each decoded the world would take the processor from the server.
//
// Any goroutine may send, and one may read.
type line struct {
	socket *net.TCPConn
	reader *stream.Reader
	close  context.CancelFunc

	welcome  control.Message
	received uint32 // the bytes of the messages that have been read
}

// dial returns a line that is closed when ctx ends, at the latest.
func dial(ctx context.Context, address string) (*line, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	l := &line{socket: socket.(*net.TCPConn), reader: stream.NewReader(socket)}
	l.socket.SetLinger(0) // or thousands of closed connections would each keep a port for a minute
	ctx, l.close = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { socket.Close() })
	return l, nil
}

func (l *line) send(messages []byte) error {
	_, err := l.socket.Write(messages)
	return err
}

// join shakes hands as a client of the server's own version.
func (l *line) join() error { return l.joinWith(0) }

// joinSession is join, for a session that can resume.
func (l *line) joinSession() error {
	err := l.joinWith(control.CanResume)
	if err == nil && l.welcome.WindowMillis == 0 {
		return errors.New("the server's sessions cannot resume")
	}
	return err
}

func (l *line) joinWith(features uint32) error {
	hello := control.Message{Flag: control.Hello, Version: control.Version, Digest: control.Digest(Protocol.Fingerprint), Features: features}
	if err := l.send(hello.Append(nil)); err != nil {
		return err
	}
	return l.expect(control.Welcome)
}

// claimAnotherVersion shakes hands up to where the server asks for the fingerprint.
func (l *line) claimAnotherVersion() error {
	if err := l.send(encodeHello("another version")); err != nil {
		return err
	}
	return l.expect(control.Query)
}

// expect reads a control message of that flag.
func (l *line) expect(flag uint8) error {
	m, err := l.reader.ReadMessage()
	if err == nil && (m.Class != control.Class || m.Flag != flag) {
		return fmt.Errorf("got message %d/%d %.200q in place of control message %d", m.Class, m.Flag, m.Content, flag)
	}
	l.received += uint32(message.HeaderLen + len(m.Content))
	if err == nil && flag == control.Welcome {
		l.welcome, err = control.Parse(m.Flag, m.Content)
	}
	return err
}

// listen answers pings and reports snapshots and replies, until the connection ends.
// A failed send needs no check here, since the next read fails too.
func (l *line) listen(onSnapshot func(seq uint32), onReply func()) error {
	const sequenceMask = 1<<15 - 1
	reported := l.received
	for m, err := range l.reader.Views() {
		if err != nil {
			return err
		}
		l.received += uint32(message.HeaderLen + len(m.Content))
		if l.welcome.WindowMillis != 0 && l.received-reported >= 64<<10 { // as a session's client must
			reported = l.received
			l.send(control.Message{Flag: control.Pong, Received: reported, HasReceived: true}.Append(nil))
		}
		switch {
		case m.Class == worldRoute.Class && m.Flag == worldRoute.Flag:
			onSnapshot(uint32(binary.BigEndian.Uint16(m.Content) & sequenceMask))
		case m.Class != control.Class:
		case m.Flag == control.Ping:
			ping, _ := control.Parse(m.Flag, m.Content)
			l.send(control.Message{Flag: control.Pong, Stamp: ping.Stamp, Received: l.received, HasReceived: ping.HasReceived}.Append(nil))
		case m.Flag == control.Reply:
			onReply()
		case m.Flag == control.Goodbye:
			return fmt.Errorf("the server said goodbye: %q", m.Content)
		}
	}
	return net.ErrClosed
}

func (l *line) acknowledge(seq uint32) {
	l.send(control.Message{Flag: control.Ack, Route: worldRoute, Seq: seq}.Append(nil))
}

// encode returns a whole message.
func encode(route message.Route, content []byte) []byte {
	header := binary.LittleEndian.AppendUint32([]byte{route.Class, route.Flag}, uint32(len(content)))
	return append(header, content...)
}

func encodeHello(outline string) []byte {
	return control.Message{Flag: control.Hello, Version: control.Version, Digest: control.Digest(outline)}.Append(nil)
}

func encodeFingerprint(outline string) []byte {
	return control.Message{Flag: control.Fingerprint, Fingerprint: outline}.Append(nil)
}

// encodeCalls returns count calls of one request, whose IDs ascend from firstID.
func encodeCalls(request message.Declared, firstID uint32, count int) []byte {
	route := request.WireRoute()
	var calls []byte
	for i := range uint32(count) {
		content, err := request.AppendBinary(nil)
		if err != nil {
			panic(err) // every value of these requests is valid
		}
		calls = control.Message{Flag: control.Call, ID: firstID + i, Route: route, Content: content}.Append(calls)
	}
	return calls
}
