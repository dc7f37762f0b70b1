package peer

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func init() { script = append(script, sessionScript...) }

// cuttingListener breaks its next connections where it is told to.
type cuttingListener struct {
	net.Listener
	mu     sync.Mutex
	cuts   []netpath.Cut
	refuse bool
}

func (l *cuttingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err != nil:
	case l.refuse:
		conn.Close()
	case len(l.cuts) > 0:
		cut := l.cuts[0]
		l.cuts = l.cuts[1:]
		cut.Upstream = !cut.Upstream // this is the server's end
		conn = cut.Wrap(conn)
	}
	return conn, err
}

func (l *cuttingListener) add(cuts ...netpath.Cut) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cuts = append(l.cuts, cuts...)
}

func (l *cuttingListener) left() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.cuts)
}

func (l *cuttingListener) setRefuse(refuse bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refuse = refuse
}

// cutAboveTransport returns a listener whose cuts count the stream's own bytes, and not those of
// TLS or a WebSocket.
func (s *scene) cutAboveTransport() *cuttingListener {
	l := &cuttingListener{Listener: s.listener}
	s.listener = l
	return l
}

// connectSession is connect, to a server with that window.
func (s *scene) connectSession(window time.Duration) *Conn {
	s.resumeWindow = window
	return s.connect(2, 2)
}

// exchangeAll checks one of everything in each direction.
func (s *scene) exchangeAll(c *Conn, source *snapshot.Source[v2.Board], round, size int) {
	s.Helper()
	words := fmt.Sprint(round, strings.Repeat("x", size))
	s.do("note", text(words))
	s.do("echo", round, text(words), 30_000)
	wiretest.NoError(s, BroadcastSnapshot(source, []*Conn{c}, &v2.Board{Tick: uint32(round)}))
	wiretest.NoError(s, Send(c, v2.Note{Text: words}))
	s.expect(line("board", round), line("note", text(words), 0), line("reply", round, text(words)))
	wiretest.Equal(s, words, receive(s.T, s.notes).Text)
}

// cutOff breaks the socket, and keeps the client from making another.
func (s *scene) cutOff(c *Conn) {
	s.sockets.setRefuse(true)
	c.relay.Break(errSilent)
	s.awaitState("reconnecting")
}

func (s *scene) awaitState(want string) {
	s.Helper()
	for start := time.Now(); time.Since(start) < scriptPatience; time.Sleep(20 * time.Millisecond) {
		s.do("state")
		if receive(s.T, s.events) == "state "+want {
			return
		}
	}
	s.Fatalf("the client's state never became %q", want)
}

// staysTheSamePlayer checks that neither join nor leave has run again, and that the client can leave.
func (s *scene) staysTheSamePlayer() {
	s.Helper()
	wiretest.Equal(s, 0, len(s.joins)+len(s.leaves)+len(s.notes))
	s.do("close")
	s.expect("closed closed s")
	s.left(io.EOF)
}

const (
	helloSize   = 6 + 25
	welcomeSize = 6 + 37
	resumeSize  = 6 + 20
	resumedSize = 6 + 4
)

var sessionScript = []scriptCase{
	{name: "credentials reach join", run: func(s *scene) {
		s.password = "\x00勇者" + strings.Repeat("x", 8000)
		s.do("credentials", text(s.password))
		s.connect(1, 2) // with a fingerprint between Hello and Welcome
		s.works()
	}},
	{name: "wrong credentials fail the connect", run: func(s *scene) {
		s.password = "right"
		s.serve(1)
		s.do("credentials", text("wrong"))
		s.do("connect", 1, s.url, s.pin)
		s.expect(line("closed kicked", text("wrong password")))
	}},
	{name: "a cut at any byte of the handshake fails the connect", run: func(s *scene) {
		s.resumeWindow = time.Millisecond
		cutter := s.cutAboveTransport()
		s.serve(2)
		for after := range helloSize + welcomeSize {
			if after < helloSize {
				cutter.add(netpath.Cut{After: after, Upstream: true})
			} else {
				cutter.add(netpath.Cut{After: after - helloSize})
			}
			s.do("connect", 2, s.url, s.pin)
			s.expect("closed lost s")
		}
		for range welcomeSize {
			receive(s.T, s.joins)
			receive(s.T, s.leaves)
		}
	}},
	{name: "a cut at any byte of a resume loses nothing", slow: true, run: func(s *scene) {
		cutter := s.cutAboveTransport()
		c, source := s.connectSession(time.Minute), snapshot.NewSource[v2.Board]()
		for round := range resumeSize + resumedSize + 8 {
			if round < resumeSize+4 {
				cutter.add(netpath.Cut{After: round, Upstream: true})
			} else {
				cutter.add(netpath.Cut{After: round - resumeSize - 4})
			}
			c.relay.Break(errSilent)
			s.exchangeAll(c, source, round, 0)
		}
		s.staysTheSamePlayer()
	}},
	{name: "cuts at random lose nothing", slow: true, run: func(s *scene) {
		c, source := s.connectSession(time.Minute), snapshot.NewSource[v2.Board]()
		random := rand.New(rand.NewPCG(1, 2))
		for range 40 {
			s.sockets.add(netpath.Cut{After: 1 + random.IntN(1<<random.IntN(10)*400), Upstream: random.IntN(2) == 0})
		}
		c.relay.Break(errSilent)
		round := 0
		for ; s.sockets.left() > 0; round++ {
			s.exchangeAll(c, source, round, random.IntN(1<<random.IntN(16)))
		}
		c.relay.Break(errSilent) // the last cut is still to come, and must not fall in the close
		s.exchangeAll(c, source, round, 0)
		s.staysTheSamePlayer()
	}},
	{name: "a silent link is replaced", slow: true, run: func(s *scene) {
		s.cutAboveTransport().add(netpath.Cut{After: 2000, Silent: true})
		c, source := s.connectSession(time.Minute), snapshot.NewSource[v2.Board]()
		call := s.hold("a", 30_000)
		s.exchangeAll(c, source, 1, 3000)
		call.send("at last")
		s.expect(line("reply a", text("at last")))
		s.staysTheSamePlayer()
	}},
	{name: "a quiet session keeps its socket, and both sides confirm what they receive", slow: true, run: func(s *scene) {
		c, source := s.connectSession(time.Minute), snapshot.NewSource[v2.Board]()
		socket := c.NetConn()
		s.exchangeAll(c, source, 1, 30_000)
		time.Sleep(6 * time.Second)
		wiretest.Equal(s, true, socket == c.NetConn())
		atMost(s.T, "what the server keeps", c.relay.Unconfirmed(), 100)
		s.staysTheSamePlayer()
	}},
	{name: "what is sent while reconnecting arrives", run: func(s *scene) {
		c := s.connectSession(time.Minute)
		s.awaitState("connected")
		s.cutOff(c)
		s.do("note", text("up"))
		s.do("echo a", text("call"), 30_000)
		wiretest.NoError(s, Send(c, v2.Note{Text: "down"}))
		s.awaitState("reconnecting")
		s.sockets.setRefuse(false)
		s.expect(line("note", text("down"), 0), line("reply a", text("call")))
		wiretest.Equal(s, "up", receive(s.T, s.notes).Text)
		s.awaitState("connected")
		s.staysTheSamePlayer()
	}},
	{name: "a second socket displaces the first", run: func(s *scene) {
		c, source := s.connectSession(time.Minute), snapshot.NewSource[v2.Board]()
		near, far := net.Pipe()
		_, confirmed := c.relay.Remains()
		if c.session.attach(far, confirmed) != nil { // a Pong has confirmed more meanwhile
			_, confirmed = c.relay.Remains()
			wiretest.NoError(s, c.session.attach(far, confirmed))
		}
		io.Copy(io.Discard, near) // until the client has taken the session back
		s.exchangeAll(c, source, 1, 0)
		s.staysTheSamePlayer()
	}},
	{name: "a kick is final, and reaches a client that was away", run: func(s *scene) {
		c := s.connectSession(time.Minute)
		s.cutOff(c)
		wiretest.NoError(s, Send(c, v2.Note{Text: "before"}))
		c.Kick("cheat")
		s.left(ErrKicked)
		s.sockets.setRefuse(false)
		s.expect(line("note", text("before"), 0), line("closed kicked", text("cheat")))
		wiretest.Equal(s, 0, len(s.joins))
	}},
	{name: "a session that the server has lost has expired", run: func(s *scene) {
		c := s.connectSession(time.Minute)
		s.hold("a", 30_000)
		c.conn.Abort()
		s.expect("failed a expired s", "closed expired s")
	}},
	{name: "a client gives up after the window", run: func(s *scene) {
		c := s.connectSession(time.Second)
		s.hold("a", 30_000)
		s.sockets.setRefuse(true)
		c.relay.Break(errSilent)
		s.expect("failed a lost s", "closed lost s")
		s.left(ErrExpired)
	}},
	{name: "a client that closes while reconnecting stops dialling", run: func(s *scene) {
		s.cutOff(s.connectSession(2 * time.Second))
		s.do("close")
		s.expect("closed closed s")
		s.sockets.setRefuse(false)
		s.left(ErrExpired)
	}},
}
