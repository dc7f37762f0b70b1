package recipes

import (
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
)

func newServer() *peer.Server[*peer.Conn] {
	server := peer.NewServer(Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	server.Config.Logger = slog.New(slog.DiscardHandler)
	return server
}

// serveInMemory runs a server on the fake clock, until the test ends.
func serveInMemory[P any](t *testing.T, server *peer.Server[P]) *peer.MemoryListener {
	listener := peer.NewMemoryListener()
	go server.Serve(t.Context(), listener)
	t.Cleanup(func() { time.Sleep(time.Minute) }) // for what is still on the network
	return listener
}

// connectOver connects client over a model of a network.
func connectOver(t *testing.T, path netpath.Path, listener *peer.MemoryListener, client *peer.Client) {
	conn, err := listener.Dial(t.Context())
	wiretest.NoError(t, err)
	connect(t, client, netpath.Pipe(conn, path).Client)
}

func connect(t *testing.T, client *peer.Client, conn net.Conn) {
	wiretest.NoError(t, client.Connect(t.Context(), conn))
	t.Cleanup(func() { client.Close() })
}
