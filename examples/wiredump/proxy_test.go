package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

// rig is a running proxy in front of a listener that the test serves.
type rig struct {
	addr   string
	server net.Listener
	stop   func() (stderr string) // checks for a clean exit
}

func startProxy(t *testing.T, stdout io.Writer, flags ...string) rig {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	ctx, interrupt := context.WithCancel(t.Context())
	logged, stderr := io.Pipe()
	status, rest := make(chan int, 1), make(chan []byte, 1)
	go func() {
		status <- run(ctx, append(flags, "-json", "-listen", "127.0.0.1:0", "-to", server.Addr().String()), nil, stdout, stderr)
		stderr.Close()
	}()
	log := bufio.NewReader(logged)
	var addr string
	_, err = fmt.Fscanf(log, "wiredump: listening on %s\n", &addr)
	wiretest.NoError(t, err)
	go func() {
		text, _ := io.ReadAll(log)
		rest <- text
	}()
	return rig{addr, server, func() string {
		interrupt()
		wiretest.Equal(t, 0, <-status)
		return string(<-rest)
	}}
}

func (r rig) connect(t *testing.T) (client, server *net.TCPConn) {
	return bounded(t)(net.Dial("tcp", r.addr)), bounded(t)(r.server.Accept())
}

func bounded(t *testing.T) func(net.Conn, error) *net.TCPConn {
	return func(conn net.Conn, err error) *net.TCPConn {
		wiretest.NoError(t, err)
		t.Cleanup(func() { conn.Close() })
		conn.SetDeadline(time.Now().Add(20 * time.Second))
		return conn.(*net.TCPConn)
	}
}

// carry sends wire and half-closes, and checks that just that arrives.
func carry(t *testing.T, from, to *net.TCPConn, wire []byte) {
	go func() {
		from.Write(wire)
		from.CloseWrite()
	}()
	if got, err := io.ReadAll(to); err != nil || !bytes.Equal(wire, got) {
		t.Errorf("%d bytes were sent and %d others arrived: %v", len(wire), len(got), err)
	}
}

func TestProxyForwardsWhatItCannotDecode(t *testing.T) {
	var stdout strings.Builder
	r := startProxy(t, &stdout)
	client, server := r.connect(t)
	// The server answers only after the client's half-close has reached it.
	carry(t, client, server, append([]byte(hi+"GET / "), wiretest.Noise(1, 1<<20)...))
	carry(t, server, client, []byte(hi+hi[:7]))
	contains(t, r.stop(),
		"conn=1 sender=client: stream: message at byte 8: size 539959380 is over the limit",
		"; any further bytes are forwarded but not shown\n",
		"conn=1 sender=server: stream: message at byte 8: ends after 1 of 2 content bytes\n")
	wiretest.Equal(t, `{"conn":1,"sender":"client",`+hiJSON[1:]+`{"conn":1,"sender":"server",`+hiJSON[1:], stdout.String())
}

func TestProxyIsLiveAndStopsWithConnectionsOpen(t *testing.T) {
	shown, stdout := io.Pipe()
	r := startProxy(t, stdout)
	client, server := r.connect(t)
	io.WriteString(client, hi+hi[:3])
	line, err := bufio.NewReader(shown).ReadString('\n')
	wiretest.NoError(t, err)
	contains(t, line, hiJSON[1:])
	// An unfinished message is not held back.
	_, err = io.ReadFull(server, make([]byte, len(hi)+3))
	wiretest.NoError(t, err)

	wiretest.Equal(t, fmt.Sprintf("wiredump: conn=1 opened by %s\nwiredump: conn=1 closed\n", client.LocalAddr()), r.stop())
	_, err = server.Read(make([]byte, 1))
	wiretest.ErrorIs(t, err, io.EOF)
}

func TestProxyKeepsConnectionsApart(t *testing.T) {
	const conns, count, size = 6, 100, 1000
	var stdout bytes.Buffer
	r := startProxy(t, &stdout)
	var traffic sync.WaitGroup
	for id := range uint8(conns) {
		client, server := r.connect(t)
		wire := bytes.Repeat(wiretest.Encode(t, message.Message{Class: id + 1, Content: make([]byte, size)}), count)
		traffic.Go(func() { carry(t, client, server, wire) })
		traffic.Go(func() { carry(t, server, client, wire) })
	}
	traffic.Wait()
	r.stop()

	seen, total := map[string]int{}, 0
	for line := range bytes.Lines(stdout.Bytes()) {
		var record struct {
			Conn, Class, Offset int
			Sender              string
		}
		wiretest.NoError(t, json.Unmarshal(line, &record))
		direction := fmt.Sprint(record.Conn, record.Sender)
		wiretest.Equal(t, record.Conn, record.Class)
		wiretest.Equal(t, seen[direction]*(message.HeaderLen+size), record.Offset)
		seen[direction]++
		total++
	}
	wiretest.Equal(t, 2*conns*count, total)
}

func TestProxyPassesAResetOnAsTheEnd(t *testing.T) {
	r := startProxy(t, io.Discard)
	client, server := r.connect(t)
	carry(t, client, server, []byte(hi))
	server.SetLinger(0)
	server.Close()
	_, err := client.Read(make([]byte, 1))
	wiretest.ErrorIs(t, err, io.EOF)
	r.stop()
}

func TestProxyForwardsWhenItCannotPrint(t *testing.T) {
	shown, stdout := io.Pipe()
	shown.Close()
	r := startProxy(t, stdout)
	client, server := r.connect(t)
	carry(t, client, server, bytes.Repeat([]byte(hi), 1000))
	contains(t, r.stop(), "forwarded but not shown")
}

func TestProxyOutlivesItsServer(t *testing.T) {
	r := startProxy(t, io.Discard)
	r.server.Close()
	for range 2 {
		_, err := bounded(t)(net.Dial("tcp", r.addr)).Read(make([]byte, 1))
		wiretest.ErrorIs(t, err, io.EOF)
	}
	_, stderr, status := wiredump("-listen "+r.addr+" -to "+r.server.Addr().String(), "")
	contains(t, stderr, "listen tcp")
	wiretest.Equal(t, 1, status)
	contains(t, r.stop(), "conn=1: dial tcp", "conn=2: dial tcp")
}

func TestProxyAddressesAreCheckedBeforeItListens(t *testing.T) {
	const loop = "-to is wiredump's own address"
	for args, want := range map[string]string{
		"-listen 7001 -to localhost:7000":           "-listen takes host:port",
		"-listen localhost:7001 -to 7000":           "-to takes host:port",
		"-listen localhost:7001 -to localhost":      "-to takes host:port",
		"-listen localhost:7000 -to localhost:7000": loop,
		"-listen 127.0.0.1:7000 -to localhost:7000": loop,
		"-listen :7000 -to 127.0.0.1:7000":          loop,
		"-listen 0.0.0.0:7000 -to :7000":            loop,
		"-listen 127.0.0.1:7000 -to :7000":          loop,
		"-listen :7000 -to 192.0.2.1:7000":          "",
		"-listen 192.0.2.1:7000 -to 127.0.0.1:7000": "",
		"-listen 127.0.0.2:7000 -to 127.0.0.1:7000": "",
		"-listen :7001 -to :7000":                   "",
	} {
		t.Run(args, func(t *testing.T) {
			var stderr strings.Builder
			_, err := parseOptions(strings.Fields(args), &stderr) // which opens no socket
			contains(t, stderr.String(), want)
			wiretest.Equal(t, want == "", err == nil)
		})
	}
}

// flakyListener fails its first Accept, as when the process is out of file descriptors.
type flakyListener struct {
	net.Listener
	failed bool
}

func (l *flakyListener) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, errors.New("too many open files")
	}
	return l.Listener.Accept()
}

func TestProxyGoesOnAfterAnAcceptError(t *testing.T) {
	front, frontErr := net.Listen("tcp", "127.0.0.1:0")
	back, backErr := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, errors.Join(frontErr, backErr))
	defer back.Close()
	opts, err := parseOptions([]string{"-listen", front.Addr().String(), "-to", back.Addr().String()}, io.Discard)
	wiretest.NoError(t, err)
	var stderr strings.Builder
	ctx, interrupt := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() {
		defer back.Close() // so that the test fails, and does not hang, if the proxy gives up
		stopped <- (&proxy{session: newSession(opts, io.Discard, &stderr)}).acceptClients(ctx, &flakyListener{Listener: front})
	}()
	client, server := rig{addr: front.Addr().String(), server: back}.connect(t)
	carry(t, client, server, wiretest.Stream(message.Message{Class: 1}))
	interrupt()
	wiretest.NoError(t, <-stopped)
	wiretest.Equal(t, true, strings.HasPrefix(stderr.String(), "wiredump: too many open files; retrying\n"))
}

func TestIdleConnectionsGiveTheirMemoryBack(t *testing.T) {
	const conns = 8
	r := startProxy(t, io.Discard)
	wire := wiretest.Encode(t, message.Message{Content: make([]byte, 1<<20)})
	before := wiretest.LiveHeap()
	for range conns {
		client, server := r.connect(t)
		go client.Write(wire)
		_, err := io.CopyN(io.Discard, server, int64(len(wire)))
		wiretest.NoError(t, err)
	}
	if each := (wiretest.LiveHeap() - before) / conns; each > 200<<10 {
		t.Errorf("an idle connection holds %d bytes", each)
	}
	runtime.KeepAlive(wire)
	r.stop()
}
