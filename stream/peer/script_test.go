// One script of cases, in the other script_*_test.go files, holds every client to the same
// behaviour against the Go server. A client takes part through a runner: a program that
// wraps the code generated from internal/v1, v2 and v3. Plain "go test" runs the Go
// client's, which is the model for others (script_runner_test.go). INTEROP_CLIENTS
// names the executables of the rest:
//
//	INTEROP_CLIENTS="dotnet=/path/a typescript=/path/b" go test -tags interop -run Interop
//
// Each case starts a new runner. It reads commands from its standard input, prints and
// flushes events as they happen, and exits with status 0 when its input ends. A line is
// words with one space between them. A TEXT is "s" and then UTF-8 in hex.
//
// # Commands
//
//	credentials TEXT          sets the credentials of later connections
//	connect VERSION URL PIN   connects with version 1, 2 or 3, to tcp://, tls:// or ws://.
//	                          PIN is the SHA-256 of a TLS server's certificate, in hex.
//	                          It makes a new client each time, which resumes if it may
//	note TEXT                 sends a Note, with Mood 7 in version 2
//	wave                      sends a Wave (version 2)
//	aim N PADDING             sends an Aim with that many bytes of Padding (version 2)
//	echo TAG TEXT MILLIS      starts the call Echo with that timeout, and does not wait
//	shout TAG TEXT MILLIS     the same for Shout (version 2)
//	cancel TAG                cancels that call
//	flood                     from now on, sends four Notes of 1,000 bytes about every
//	                          millisecond, until a send fails; prints nothing
//	burst COUNT TEXT          sends that many Notes at once (version 1)
//	stall MILLIS              blocks the thread that runs the handlers
//	stats                     asks for a stats event
//	datagrams, input, clock   each asks for the event of its name
//	state                     asks for a state event
//	close                     closes the connection
//
// # Events
//
//	ready TRAIT...            first of all. The traits are the URL schemes that the runner
//	                          takes, "threaded" if it answers pings while stalled, and
//	                          "stream-only" if its platform has no datagrams
//	connected
//	closed CAUSE TEXT         the connection has ended, or could not be made
//	note TEXT MOOD            a Note has come; MOOD is 0 before version 2
//	wave                      a Wave has come. A Score has no handler
//	board TICK PIECE...       a Board has come (version 2). A PIECE is ID=X for each that it
//	                          has, then +ID for each that came, then -ID for each that went
//	unsent CAUSE              a note or a wave was refused
//	reply TAG TEXT            a call has been answered
//	failed TAG CAUSE TEXT     or has failed
//	resumed                   a stall is over
//	aim N                     an Aim has come
//	datagrams USED DROPPED    "true" or "false", and the count of dropped datagrams
//	input N                   the last input that the newest snapshot follows
//	clock MILLIS              the server's time, since 1970
//	state STATE               "connected" or "reconnecting"
//	stats MICROS SKIPPED      the round-trip time, and the count of skipped messages
//
// CAUSE is kicked, idle, shutdown, incompatible, bad-message, internal, refused,
// no-handler, busy or expired, with the server's TEXT, or "unknown" for a newer reason. Or it is
// lost, closed (by the client), timeout, cancelled, too-large or bad-bytes (from the
// server), with an empty TEXT.

package peer

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

const (
	// scriptPatience is how long a case waits for something that must happen.
	scriptPatience = 30 * time.Second
	// shortIdle is the idle timeout of the cases that wait it out.
	shortIdle = 1500 * time.Millisecond
)

// muchText is longer than a client reads unless the server tells it to.
var muchText = strings.Repeat("x", 3_000_000)

// scriptCase is one case of the script.
type scriptCase struct {
	name string
	run  func(*scene)
	// faulty cases have the short idle timeout, and a network that can fail.
	faulty bool
	// slow cases take seconds on a real clock, so plain "go test" does not play them there.
	slow bool
	// udp cases need real sockets, so they are never played on the fake clock.
	udp bool
}

// runner is a running runner.
type runner struct {
	commands io.Writer
	events   <-chan string
	traits   []string
}

// attach reads a runner's events from out, and waits for the first.
func attach(t *testing.T, commands io.Writer, out io.Reader) *runner {
	events := make(chan string, 10_000)
	go func() {
		defer close(events)
		lines := bufio.NewScanner(out)
		for lines.Buffer(nil, 16<<20); lines.Scan(); {
			events <- lines.Text()
		}
	}()
	words := strings.Fields(receive(t, events))
	if len(words) == 0 || words[0] != "ready" {
		t.Fatalf("the runner began with %q", words)
	}
	return &runner{commands, events, words[1:]}
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(scriptPatience):
		t.Fatalf("no %T came", value)
	}
	return value
}

// transport puts TLS or WebSocket on a listener, and says how to connect to it.
type transport func(*testing.T, net.Listener) (_ net.Listener, url, pin string)

func overTCP(_ *testing.T, l net.Listener) (net.Listener, string, string) {
	return l, "tcp://" + l.Addr().String(), "00"
}

// scene is what a case plays on: a runner, and a server whose handlers report here.
type scene struct {
	*testing.T
	*runner
	listener net.Listener
	url, pin string
	config   stream.Config
	faults   *faultyListener

	sockets *cuttingListener // beneath TLS or a WebSocket

	pingInterval, resumeWindow time.Duration
	password                   string // that join asks for

	udp net.PacketConn
	web WebDatagrams

	shutDown func()
	aims     chan uint32
	joins    chan *Conn
	leaves   chan error
	notes    chan v2.Note
	noted    atomic.Int64 // also counts the Notes that did not fit in the channel
	held     chan heldCall
}

// heldCall is an Echo that the case itself answers.
type heldCall struct {
	ctx  context.Context
	send func(text string)
}

func (c scriptCase) play(t *testing.T, r *runner, listener net.Listener, over transport) {
	s := &scene{T: t, runner: r, joins: make(chan *Conn, 100), leaves: make(chan error, 100), aims: make(chan uint32, 10), notes: make(chan v2.Note, 1000), held: make(chan heldCall, 1000)}
	s.config = stream.Config{ReadRate: -1, Logger: slog.New(slog.DiscardHandler)}
	if c.faulty {
		s.faults = &faultyListener{Listener: listener}
		listener, s.config.IdleTimeout = s.faults, shortIdle
	}
	s.sockets = &cuttingListener{Listener: listener}
	s.listener, s.url, s.pin = over(t, s.sockets)
	c.run(s)
}

// serve starts a server of that version. It greets each player with a Note.
func (s *scene) serve(version int) {
	join := func(c *Conn) (*Conn, error) {
		if string(c.Credentials()) != s.password {
			return nil, Refusal("wrong password")
		}
		s.joins <- c
		if version == 2 {
			return c, Send(c, v2.Note{Text: "welcome"})
		}
		return c, Send(c, v1.Note{Text: "welcome"})
	}
	server := NewServer(versions[version], join, func(_ *Conn, cause error) { s.leaves <- cause })
	server.Config = s.config
	server.PingInterval = s.pingInterval
	server.ResumeWindow = s.resumeWindow
	server.Datagrams = s.udp
	server.WebDatagrams = s.web
	server.MaxCalls = 3
	noted := func(note v2.Note) error {
		s.noted.Add(1)
		select {
		case s.notes <- note:
		default: // a flood
		}
		return nil
	}
	switch version { // nobody joins version 3
	case 1:
		Handle(server, func(_ *Conn, note v1.Note) error { return noted(v2.Note{Text: note.Text}) })
		HandleCallLater(server, func(_ *Conn, echo v1.Echo, reply *Reply[v1.Echoed]) { answerEcho(s, echo.Text, reply) })
	case 2:
		Handle(server, func(_ *Conn, note v2.Note) error { return noted(note) })
		Handle(server, func(_ *Conn, aim v2.Aim) error {
			s.aims <- aim.N
			return nil
		})
		HandleCallLater(server, func(_ *Conn, echo v2.Echo, reply *Reply[v2.Echoed]) { answerEcho(s, echo.Text, reply) })
	}

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(ctx, s.listener) }()
	s.shutDown = cancel
	s.Cleanup(func() {
		cancel()
		wiretest.NoError(s, receive(s.T, stopped))
	})
}

func answerEcho[R interface {
	v1.Echoed | v2.Echoed
	Response[R]
}](s *scene, text string, reply *Reply[R]) {
	switch text {
	case "refuse":
		reply.Fail(fmt.Errorf("secret: %w", Refusal("no gold\n<勇者>")))
	case "fail":
		reply.Fail(fmt.Errorf("the password is secret"))
	case "panic":
		panic("secret")
	case "much":
		reply.Send(R{Text: muchText})
	case "hold":
		s.held <- heldCall{reply.Context(), func(text string) { reply.Send(R{Text: text}) }}
	default:
		reply.Send(R{Text: text})
	}
}

// connect serves one version, connects with another, and returns the server's end.
func (s *scene) connect(server, client int) *Conn {
	s.Helper()
	s.serve(server)
	s.do("connect", client, s.url, s.pin)
	s.expect("connected", line("note", text("welcome"), 0))
	return receive(s.T, s.joins)
}

func text(s string) string { return "s" + hex.EncodeToString([]byte(s)) }

func line(words ...any) string { return strings.TrimSuffix(fmt.Sprintln(words...), "\n") }

func (s *scene) do(words ...any) {
	s.Helper()
	_, err := io.WriteString(s.commands, line(words...)+"\n")
	wiretest.NoError(s, err)
}

// expect fails unless the next events are these, in any order.
func (s *scene) expect(want ...string) {
	s.Helper()
	for len(want) > 0 {
		got := receive(s.T, s.events)
		i := slices.Index(want, got)
		if i < 0 {
			s.Fatalf("got the event %.200q, want one of %.200q", got, want)
		}
		want = slices.Delete(want, i, i+1)
	}
}

// works checks that a call gets its reply.
func (s *scene) works() {
	s.Helper()
	s.do("echo", "w", text("still here"), 30_000)
	s.expect(line("reply", "w", text("still here")))
}

// hold starts a call that the server does not answer by itself.
func (s *scene) hold(tag string, millis int) heldCall {
	s.Helper()
	s.do("echo", tag, text("hold"), millis)
	return receive(s.T, s.held)
}

func (s *scene) stats() (rttMicros, skipped int) {
	s.Helper()
	s.do("stats")
	_, err := fmt.Sscanf(receive(s.T, s.events), "stats %d %d", &rttMicros, &skipped)
	wiretest.NoError(s, err)
	return rttMicros, skipped
}

func (s *scene) left(cause error) {
	s.Helper()
	wiretest.ErrorIs(s, receive(s.T, s.leaves), cause)
}

// faultyListener's connections can be made to lose everything in either direction.
type faultyListener struct {
	net.Listener
	deaf, mute atomic.Bool
}

func (l *faultyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return faultyConn{conn, l}, err
}

type faultyConn struct {
	net.Conn
	faults *faultyListener
}

func (c faultyConn) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.faults.deaf.Load() {
			return n, err
		}
	}
}

func (c faultyConn) Write(p []byte) (int, error) {
	if c.faults.mute.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func listenOnLoopback(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// TestScript plays every case on a fake clock, and on TCP those that need not wait.
func TestScript(t *testing.T) {
	for _, c := range script {
		if !c.udp {
			t.Run("pipe/"+c.name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					pipes := wiretest.NewPipeListener()
					c.play(t, startGoRunner(t, func(string, string) (net.Conn, error) { return pipes.Dial(), nil }), pipes, overTCP)
				})
			})
		}
		if !c.faulty && !c.slow {
			t.Run("tcp/"+c.name, func(t *testing.T) {
				t.Parallel()
				dial := func(url, _ string) (net.Conn, error) { return net.Dial("tcp", strings.TrimPrefix(url, "tcp://")) }
				c.play(t, startGoRunner(t, dial), listenOnLoopback(t), overTCP)
			})
		}
	}
}
