package peer

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// A phone is one player of a server whose sessions resume, on a fake clock.
type phone struct {
	*testing.T
	server   *Server[*Conn]
	listener atomic.Pointer[MemoryListener]
	client   *Client
	path     netpath.Path

	cuts    []netpath.Cut // of the next sockets
	offline atomic.Bool   // dialling fails
	socket  atomic.Pointer[netpath.Stream]
	dials   atomic.Int32

	joins              chan *Conn
	leaves             chan error
	mu                 sync.Mutex
	heard, serverHeard []string
	ticks              []uint32
}

func onPhone(t *testing.T, play func(*phone)) {
	synctest.Test(t, func(t *testing.T) {
		ph := &phone{T: t, joins: make(chan *Conn, 10), leaves: make(chan error, 10), path: netpath.Path{RoundTrip: 100 * time.Millisecond}}
		t.Cleanup(func() { time.Sleep(2 * time.Minute) }) // for what is still on the network
		ph.server = ph.newServer()
		ph.client = NewClient(v2.Protocol)
		ph.client.Redial = ph.dial
		On(ph.client, func(note v2.Note) { record(ph, &ph.heard, note.Text) })
		OnSnapshot(ph.client, func(board *v2.Board, _, _ iter.Seq[snapshot.Entity]) { record(ph, &ph.ticks, board.Tick) })
		defer ph.client.Close()
		play(ph)
	})
}

func record[T any](ph *phone, list *[]T, v T) {
	ph.mu.Lock()
	defer ph.mu.Unlock()
	*list = append(*list, v)
}

func recorded[T any](ph *phone, list *[]T) []T {
	ph.mu.Lock()
	defer ph.mu.Unlock()
	return *list
}

func (ph *phone) newServer() *Server[*Conn] {
	s := NewServer(v2.Protocol, func(c *Conn) (*Conn, error) {
		ph.joins <- c
		return c, nil
	}, func(_ *Conn, cause error) { ph.leaves <- cause })
	s.Config.Logger = slog.New(slog.DiscardHandler)
	s.ResumeWindow = 30 * time.Second
	Handle(s, func(_ *Conn, note v2.Note) error {
		record(ph, &ph.serverHeard, note.Text)
		return nil
	})
	HandleCall(s, func(_ *Conn, echo v2.Echo) (v2.Echoed, error) { return v2.Echoed(echo), nil })
	return s
}

// serve starts a server, and returns the function that stops it.
func (ph *phone) serve(s *Server[*Conn]) (stop func()) {
	listener := NewMemoryListener()
	ph.listener.Store(listener)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(ctx, listener) })
	stop = func() {
		cancel()
		serving.Wait()
	}
	ph.Cleanup(stop)
	return stop
}

func (ph *phone) dial(ctx context.Context) (net.Conn, error) {
	if ph.offline.Load() {
		return nil, errors.New("no network")
	}
	conn, err := ph.listener.Load().Dial(ctx)
	if err != nil {
		return nil, err
	}
	if n := int(ph.dials.Add(1)) - 1; n < len(ph.cuts) {
		conn = ph.cuts[n].Wrap(conn)
	}
	socket := netpath.Pipe(conn, ph.path)
	ph.socket.Store(socket)
	return netpath.WithServerAddress(socket.Client), nil
}

func (ph *phone) tryToConnect() error {
	conn, err := ph.dial(ph.Context())
	wiretest.NoError(ph, err)
	return ph.client.Connect(ph.Context(), conn)
}

// connect starts the server, and returns its end of the player.
func (ph *phone) connect() *Conn {
	ph.serve(ph.server)
	wiretest.NoError(ph, ph.tryToConnect())
	return <-ph.joins
}

// enterTunnel makes the socket fall silent, and returns when both sides must have noticed.
func (ph *phone) enterTunnel() {
	ph.offline.Store(true)
	ph.socket.Load().Stall(100 * time.Second)
	time.Sleep(5 * time.Second)
	synctest.Wait()
}

func (ph *phone) leaveTunnel() {
	ph.offline.Store(false)
	time.Sleep(3 * time.Second)
}
