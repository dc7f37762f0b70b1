package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/accept"
	"github.com/gamewire/gamewire/message"
)

// lingerTime is how long a sender whose receiver has gone may still send. Closing
// on unread input at once could destroy the receiver's last words on their way.
const lingerTime = time.Second

type proxy struct {
	opts   options
	stdout io.Writer
	log    *log.Logger
}

// runProxy serves until ctx ends.
func runProxy(ctx context.Context, opts options, stdout, stderr io.Writer) error {
	listener, err := net.Listen("tcp", opts.listen)
	if err != nil {
		return err
	}
	terminal := new(sync.Mutex)
	p := proxy{opts, lockedWriter{terminal, stdout}, log.New(lockedWriter{terminal, stderr}, "wiredump: ", 0)}
	p.log.Printf("listening on %s", listener.Addr())
	return p.acceptClients(ctx, listener)
}

// acceptClients relays each client of listener, and returns when ctx and they have ended.
func (p proxy) acceptClients(ctx context.Context, listener net.Listener) error {
	var conns sync.WaitGroup
	defer conns.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var lastID int64
	return accept.Loop(ctx, listener, func(client net.Conn) {
		lastID++
		id := lastID
		conns.Go(func() { p.serve(ctx, id, client.(*net.TCPConn)) })
	}, func(err error) { p.log.Printf("%v; retrying", err) })
}

func (p proxy) serve(ctx context.Context, id int64, client *net.TCPConn) {
	defer client.Close()
	p.log.Printf("conn=%d opened by %s", id, client.RemoteAddr())
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.opts.to)
	if err != nil {
		p.log.Printf("conn=%d: %v", id, err)
		return
	}
	server := conn.(*net.TCPConn)
	defer server.Close()
	defer context.AfterFunc(ctx, func() {
		client.Close()
		server.Close()
	})()

	var directions sync.WaitGroup
	directions.Go(func() { p.relay(id, "client", client, server) })
	directions.Go(func() { p.relay(id, "server", server, client) })
	directions.Wait()
	p.log.Printf("conn=%d closed", id)
}

// relay prints and forwards one direction, then passes its end on.
func (p proxy) relay(id int64, sender string, src, dst *net.TCPConn) {
	// Bytes go on after they are printed, so that no reply shows before its request.
	var unsent bytes.Buffer
	forward := func() error {
		_, err := unsent.WriteTo(dst)
		return err
	}
	out := &printer{dst: p.stdout, json: p.opts.json, conn: id, sender: sender}
	err := dump(p.opts, beforeRead{forward, io.TeeReader(src, &unsent)}, out)
	if errors.As(err, new(*message.Error)) || out.err != nil {
		p.log.Printf("conn=%d sender=%s: %v; any further bytes are forwarded but not shown", id, sender, err)
		_, err = io.Copy(dst, io.MultiReader(&unsent, src))
	}
	dst.CloseWrite()
	if err != nil && !errors.Is(err, net.ErrClosed) {
		p.log.Printf("conn=%d sender=%s: %v", id, sender, err)
		src.SetReadDeadline(time.Now().Add(lingerTime))
		io.Copy(io.Discard, src)
	}
}

// lockedWriter keeps the writes of concurrent connections apart.
type lockedWriter struct {
	mu  *sync.Mutex
	dst io.Writer
}

func (w lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.dst.Write(p)
}
