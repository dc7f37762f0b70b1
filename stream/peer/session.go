package peer

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/accept"
	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/resume"
	"github.com/gamewire/gamewire/stream"
)

// Both sides of a session check their socket every sessionInterval, and give it up after
// sessionPatience checks in a row with nothing received. That is within five seconds.
const (
	sessionInterval = time.Second
	sessionPatience = 4
)

// session is the server's side of a connection that can resume. It lies beneath the player's
// stream.Conn, in place of a socket.
type session struct {
	*resume.Conn
	secret control.Secret
	owner  *Conn
	serve  func(*stream.Conn) error // the rest of the player's life

	attachedAt atomic.Int64 // the connection's age at the last resume

	// The owner's lock guards the rest.
	checksAbsent   int
	checksSilent   int
	lastReceived   uint32
	lastQueued     int64
	checksUnpinged int
}

// check runs every sessionInterval, with the owner locked. It reports whether a Ping is due, or
// else whether the player has been absent for too long.
func (s *session) check() (ping, expired bool) {
	c := s.owner
	if s.IsBroken() {
		absent := time.Duration(s.checksAbsent) * sessionInterval
		s.checksAbsent++
		return false, absent >= c.host.resumeWindow
	}
	received, queued := s.Received(), pace.Of(c.conn).Total()
	heard, spoke := received != s.lastReceived, queued != s.lastQueued
	heardMuch := received-s.lastReceived >= reportAfter
	s.lastReceived, s.lastQueued = received, queued

	s.checksSilent++
	if heard || !pace.Reading(c.conn) {
		s.checksSilent = 0
	}
	if s.checksSilent >= sessionPatience {
		s.Break(errSilent)
		return false, false
	}

	// A Ping makes each side hear from the other, and confirms what the client has sent. During
	// play there is traffic both ways, so few are needed.
	s.checksUnpinged++
	if heard && spoke && !heardMuch && time.Duration(s.checksUnpinged)*sessionInterval < c.host.pingInterval {
		return false, false
	}
	s.checksUnpinged = 0
	return true, false
}

var errSilent = errors.New("the socket fell silent")

// takeOver moves the session to a new socket, or else closes that.
func (s *session) takeOver(socket net.Conn, peerReceived uint32) {
	if s.attach(socket, peerReceived) != nil {
		socket.Close() // the client tries again, and finds the session or its end
	}
}

// attach moves the session to a new socket.
func (s *session) attach(socket net.Conn, peerReceived uint32) error {
	c := s.owner
	c.mu.Lock()
	defer c.mu.Unlock()
	err := s.Attach(socket, peerReceived, func(received uint32) []byte {
		return control.Message{Flag: control.Resumed, Received: received}.Append(nil)
	})
	if err == nil {
		s.attachedAt.Store(int64(time.Since(c.epoch)))
		s.checksAbsent, s.checksSilent = 0, 0
	}
	if err == resume.ErrForgotten {
		c.endLocked(fmt.Errorf("peer: %w: %w", ErrExpired, err), control.NoReason, "")
		s.Fail(err) // the client has given up the old socket
	}
	return err
}

// confirmLeave handles a client's Leave. The client waits to see the socket close. One that has no
// half-close would otherwise stay open while we wait for the same.
func (c *Conn) confirmLeave() {
	_, canHalfClose := c.NetConn().(interface{ CloseWrite() error })
	if c.relay != nil && !canHalfClose {
		c.relay.Fail(io.EOF)
	}
}

// beginSession returns the error with which a player's handler has stream.Serve put a session
// beneath its connection. serve is then called with the new stream.Conn.
func (c *Conn) beginSession(serve func(*stream.Conn) error) error {
	return &accept.Handover{
		ExtraIdle: c.host.resumeWindow,
		Take: func(socket net.Conn, sent, received int64) net.Conn {
			s := &session{Conn: resume.New(socket, uint32(sent), uint32(received)), owner: c, serve: serve}
			rand.Read(s.secret[:])
			s.Enable(func() {}) // check notices
			return s
		},
	}
}

// resumeSession answers a Resume that has come on c, a connection with no player.
func (c *Conn) resumeSession(request control.Message) error {
	live, ended := c.host.sessions.find(request.Secret)
	if live != nil {
		c.abandon()
		return &accept.Handover{Take: func(socket net.Conn, _, _ int64) net.Conn {
			live.takeOver(socket, request.Received)
			return nil
		}}
	}
	missed, ok := ended.since(request.Received)
	if ok {
		c.conn.AllowAnyFraming()
		c.queueControl(control.Message{Flag: control.Resumed, Received: ended.received})
		c.conn.SendEncoded(missed)
		c.expel(nil, control.NoReason, "")
	} else {
		c.expel(nil, ended.reason, ended.text)
	}
	return nil
}

// endedSession is what a client may still ask for after its session has ended, since the socket
// may have broken before the Goodbye arrived.
type endedSession struct {
	reason control.Reason
	text   string

	unconfirmed     []byte // they end with the Goodbye; empty if they are not kept
	start, received uint32
}

// since returns the bytes that a client with that count lacks, if they are all kept.
func (e endedSession) since(count uint32) (missed []byte, ok bool) {
	skip := count - e.start
	if skip >= uint32(len(e.unconfirmed)) {
		return nil, false
	}
	return e.unconfirmed[skip:], true
}

func (e endedSession) memory() int { return 512 + len(e.text) + len(e.unconfirmed) }

const maxEndedMemory = 8 << 20

// sessions finds a server's sessions by their secrets.
type sessions struct {
	mu          sync.Mutex
	live        map[control.Secret]*session
	ended       map[control.Secret]endedSession
	endedMemory int
}

func (all *sessions) add(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.live == nil {
		all.live = map[control.Secret]*session{}
		all.ended = map[control.Secret]endedSession{}
	}
	all.live[s.secret] = s
}

// find returns a live session, or else how it ended.
func (all *sessions) find(secret control.Secret) (*session, endedSession) {
	all.mu.Lock()
	defer all.mu.Unlock()
	ended, ok := all.ended[secret]
	if !ok {
		ended = endedSession{reason: control.Expired}
	}
	return all.live[secret], ended
}

// claim reads the first message of a socket for which the server has no room. A session has a place
// already, so if the message resumes one, claim returns the function that does so.
func (all *sessions) claim(socket net.Conn) (take func()) {
	const maxResumeSize = 256
	talk := newHandshake(socket)
	talk.reader.SetMaxSize(maxResumeSize)
	request, err := talk.receive()
	if err != nil || request.Flag != control.Resume {
		return nil
	}
	live, _ := all.find(request.Secret)
	if live == nil {
		return nil
	}
	return func() { live.takeOver(socket, request.Received) }
}

// bury waits until the session's connection has closed. If the server said Goodbye, it keeps
// that for the window.
func (all *sessions) bury(s *session) {
	c := s.owner
	c.conn.Close()
	c.mu.Lock()
	ended := endedSession{reason: c.endReason, text: c.endText, received: s.Received()}
	c.mu.Unlock()
	if pace.Of(c.conn).Output().Failure == nil {
		ended.unconfirmed, ended.start = s.Remains()
	}

	all.mu.Lock()
	defer all.mu.Unlock()
	secret := s.secret
	delete(all.live, secret)
	if ended.reason == control.NoReason || ended.reason == control.Shutdown || all.endedMemory+ended.memory() > maxEndedMemory {
		return
	}
	all.ended[secret] = ended
	all.endedMemory += ended.memory()
	time.AfterFunc(c.host.resumeWindow, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.endedMemory -= all.ended[secret].memory()
		delete(all.ended, secret)
	})
}

func errAbsent(window time.Duration) error {
	return fmt.Errorf("peer: %w: the player did not come back within %v", ErrExpired, window)
}
