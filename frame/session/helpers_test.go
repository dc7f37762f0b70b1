package session

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

const interval = 5 * time.Second // the default

// withoutLimits returns cfg with every limit turned off that can be.
func withoutLimits(cfg Config) Config {
	cfg.FairShare, cfg.SendRate, cfg.LoginRate, cfg.MaxPerHost, cfg.Allowance, cfg.MaxHeld = -1, -1, -1, -1, -1, -1
	return cfg
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// host is an address that is not UDP's.
type host string

func (host) Network() string  { return "memory" }
func (h host) String() string { return string(h) }

// describe gives an event as one line, without its time.
func describe(e Event) string {
	switch e.Kind {
	case Received:
		return fmt.Sprintf("%v at %v: %v", e.Player, e.Addr, e.Frame)
	case Left:
		return fmt.Sprintf("%v at %v %v: %v", e.Player, e.Addr, e.Kind, e.Reason)
	default:
		return fmt.Sprintf("%v at %v %v", e.Player, e.Addr, e.Kind)
	}
}

// recorder is effects for rules under test.
type recorder struct {
	log     []string
	events  []Event
	forward func(to address, f frame.Frame)
	full    bool
}

func (r *recorder) send(to address, f frame.Frame) {
	r.log = append(r.log, fmt.Sprintf("to %v: %v", to.addr, f))
	if r.forward != nil {
		r.forward(to, f)
	}
}

func (r *recorder) emit(e Event) { r.log, r.events = append(r.log, describe(e)), append(r.events, e) }

func (r *recorder) write(to address, b []byte) { r.send(to, must(frame.Parse(b))) }

func (r *recorder) count(v verdict) { r.log = append(r.log, fmt.Sprint("counted ", v)) }

func (r *recorder) consult(func() bool, func(time.Time, bool)) { panic("these rules have no hooks") }

func (r *recorder) backlogged() bool { return r.full }

// expect checks what has happened since the last call.
func (r *recorder) expect(t wiretest.TB, want ...string) {
	t.Helper()
	wiretest.Equal(t, want, r.log)
	r.log = nil
}

// network carries datagrams in memory, for tests on synctest's clock.
type network struct{ conns sync.Map }

type packet struct {
	from net.Addr
	b    []byte
	err  error
}

// tally is how much has been written to an address.
type tally struct{ Datagrams, Bytes int }

type memConn struct {
	net.PacketConn // nil: the methods that no test needs
	network        *network
	name           net.Addr
	inbox          chan packet
	closed         chan struct{}
	close          func()

	mu       sync.Mutex
	deadline time.Time
	onWrite  func(to net.Addr) error
	onRead   func() error
	traffic  map[string]tally // by receiver
}

func (n *network) listen(name host) *memConn { return n.listenAt(name) }

func (n *network) listenAt(name net.Addr) *memConn {
	c := &memConn{network: n, name: name, inbox: make(chan packet, 300), closed: make(chan struct{}), traffic: map[string]tally{}}
	c.close = sync.OnceFunc(func() { n.conns.Delete(name.String()); close(c.closed) })
	n.conns.Store(name.String(), c)
	return c
}

func (c *memConn) ReadFrom(b []byte) (int, net.Addr, error) {
	if c.onRead != nil {
		if err := c.onRead(); err != nil {
			return 0, nil, err
		}
	}
	select {
	case p := <-c.inbox:
		return copy(b, p.b), p.from, p.err
	case <-c.closed:
		return 0, nil, net.ErrClosed
	}
}

// WriteTo waits for room, as a Unix datagram socket does.
func (c *memConn) WriteTo(b []byte, to net.Addr) (int, error) {
	c.mu.Lock()
	deadline, onWrite, before := c.deadline, c.onWrite, c.traffic[to.String()]
	c.traffic[to.String()] = tally{before.Datagrams + 1, before.Bytes + len(b)}
	c.mu.Unlock()
	if onWrite != nil {
		if err := onWrite(to); err != nil {
			return 0, err
		}
	}
	var expired <-chan time.Time
	if !deadline.IsZero() {
		expired = time.After(time.Until(deadline))
	}
	if peer, ok := c.network.conns.Load(to.String()); ok {
		select {
		case peer.(*memConn).inbox <- packet{from: c.name, b: append([]byte(nil), b...)}:
		case <-expired:
			return 0, os.ErrDeadlineExceeded
		}
	}
	return len(b), nil
}

func (c *memConn) Close() error                  { c.close(); return nil }
func (c *memConn) SetDeadline(t time.Time) error { return c.SetWriteDeadline(t) }

func (c *memConn) SetWriteDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = t
	return nil
}

func (c *memConn) failWrites(f func(to net.Addr) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onWrite = f
}

func (c *memConn) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

// say sends raw bytes to the server and lets it deal with them.
func (c *memConn) say(datagrams ...string) {
	for _, b := range datagrams {
		must(c.WriteTo([]byte(b), host("server")))
		synctest.Wait()
	}
}

// heard returns the datagrams that have arrived, in hex.
func (c *memConn) heard() (datagrams []string) {
	synctest.Wait()
	for len(c.inbox) > 0 {
		datagrams = append(datagrams, fmt.Sprintf("%x", (<-c.inbox).b))
	}
	return datagrams
}

// world is a server at "server" on a network of its own.
type world struct {
	network
	t      *testing.T
	conn   *memConn
	server *Server
}

// simulate runs f on a clock that jumps ahead whenever every goroutine waits. It
// also fails the test if a goroutine is left over.
func simulate(t *testing.T, cfg Config, f func(t *testing.T, w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t}
		w.conn = w.listen("server")
		w.server = must(NewServer(w.conn, cfg))
		defer w.server.Close()
		f(t, w)
	})
}

// join logs in from an address that is the same as the name.
func (w *world) join(name string) *Client {
	c := must(Join(w.t.Context(), w.listen(host(name)), host("server"), name, Config{}))
	w.t.Cleanup(func() { c.Close() })
	synctest.Wait()
	return c
}

// drained describes the events, and then the error, that drain yields.
func drained(drain func(func(Event, error) bool)) (lines []string) {
	synctest.Wait()
	for e, err := range drain {
		if err != nil {
			return append(lines, err.Error())
		}
		lines = append(lines, describe(e))
	}
	return lines
}

// udp returns a UDP address for the network in memory. No socket ever uses it.
func udp(format string, args ...any) net.Addr {
	return net.UDPAddrFromAddrPort(netip.MustParseAddrPort(fmt.Sprintf(format, args...)))
}

// inject gives the server frames from an address where nobody listens.
func (w *world) inject(from net.Addr, frames ...frame.Frame) {
	for _, f := range frames {
		w.conn.inbox <- packet{from: from, b: must(f.MarshalBinary())}
	}
	synctest.Wait()
}

// sent returns what the server has written to the given addresses, or to all if
// none is given, since the last call. It starts every count again.
func (w *world) sent(to ...net.Addr) (sum tally) {
	synctest.Wait()
	w.conn.mu.Lock()
	defer w.conn.mu.Unlock()
	for addr, n := range w.conn.traffic {
		if len(to) == 0 || slices.ContainsFunc(to, func(a net.Addr) bool { return a.String() == addr }) {
			sum = tally{sum.Datagrams + n.Datagrams, sum.Bytes + n.Bytes}
		}
	}
	clear(w.conn.traffic)
	return sum
}

// seat logs n players in from made-up addresses, with names of the given length.
// Each answers a probe, and then stays silent until it times out.
func (w *world) seat(n, nameLength int) {
	for i := range n {
		w.inject(udp("10.0.0.1:%d", 1+i), frame.Login{Name: strings.Repeat("x", nameLength)})
	}
	time.Sleep(interval)
	synctest.Wait()
	for i := range n {
		w.inject(udp("10.0.0.1:%d", 1+i), frame.Alive{})
	}
	drained(w.server.Drain())
	w.sent()
}

// within fails the test unless got is from least to most.
func within(t *testing.T, what string, got, least, most int) {
	t.Helper()
	if got < least || got > most {
		t.Fatalf("%s: got %d, want %d to %d", what, got, least, most)
	}
}
