package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/examples/wiredump/internal/wsstream"
	"github.com/gamewire/gamewire/internal/accept"
)

const (
	// lingerTime is how long a sender whose receiver has gone may still send. Closing
	// on unread input at once could destroy the receiver's last words on their way.
	lingerTime = time.Second
	// headTime is how long an unfinished HTTP request is held back for its Host to be seen.
	headTime = time.Second
	// readSize is the most that one read takes, and most of what an idle direction holds.
	readSize = 32 << 10
)

type proxy struct {
	*session
	relayed atomic.Int64 // bytes, in all
}

// runProxy serves until ctx ends.
func (s *session) runProxy(ctx context.Context) error {
	listener, err := net.Listen("tcp", s.opts.listen)
	if err != nil {
		return err
	}
	s.log.Printf("listening on %s", listener.Addr())
	return (&proxy{session: s}).acceptClients(ctx, listener)
}

// acceptClients relays each client of listener, and returns when ctx and they have ended.
func (p *proxy) acceptClients(ctx context.Context, listener net.Listener) error {
	var conns sync.WaitGroup
	defer conns.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conns.Go(func() { p.releaseMemory(ctx) })
	var lastID int64
	return accept.Loop(ctx, listener, func(client net.Conn) {
		lastID++
		id := lastID
		conns.Go(func() { p.serve(ctx, id, client.(*net.TCPConn)) })
	}, func(err error) { p.log.Printf("%v; retrying", err) })
}

func (p *proxy) serve(ctx context.Context, id int64, client *net.TCPConn) {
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

	fromClient, fromServer := p.newSides(id)
	var directions sync.WaitGroup
	directions.Go(func() { p.relay(fromClient, client, server) })
	directions.Go(func() { p.relay(fromServer, server, client) })
	directions.Wait()
	p.log.Printf("conn=%d closed", id)
}

// relay prints and forwards one direction, then passes its end on.
func (p *proxy) relay(out *side, src, dst *net.TCPConn) {
	buf := make([]byte, readSize)
	var unsent []byte
	var ended error // why the sockets can carry no more; io.EOF if the sender has finished
	first := out.sender == "client"
	// The decoder asks for more when it has printed all that it can. Only then do the last
	// bytes go on, in one write, so that no reply shows before its request.
	err := out.dump(&pieceReader{next: func() ([]byte, error) {
		if err := out.flush(); err != nil {
			return nil, err
		}
		if len(unsent) > 0 {
			_, ended = dst.Write(unsent)
		}
		unsent = nil
		if ended != nil {
			return nil, ended
		}
		var n int
		n, ended = src.Read(buf)
		if p.opts.times {
			out.setTime(time.Now())
		}
		unsent = buf[:n]
		if first {
			unsent, first = p.firstRequest(out, src, unsent), false
		}
		p.relayed.Add(int64(len(unsent)))
		return unsent, ended
	}})
	out.flush()
	if errors.Is(err, wsstream.ErrPlainHTTP) {
		p.log.Printf("%s%v; forwarded but not shown", out.label(), err)
	} else if err != nil && ended == io.EOF {
		p.log.Printf("%s%v", out.label(), err)
	} else if err != nil && ended == nil {
		p.log.Printf("%s%v; any further bytes are forwarded but not shown", out.label(), err)
	}
	if ended == nil {
		_, ended = io.Copy(dst, io.MultiReader(bytes.NewReader(unsent), src))
	}
	dst.CloseWrite()
	if ended != nil && ended != io.EOF && !errors.Is(ended, net.ErrClosed) {
		p.log.Printf("%s%v", out.label(), ended)
		src.SetReadDeadline(time.Now().Add(lingerTime))
		io.Copy(io.Discard, src)
	}
}

// firstRequest returns what to forward of a client's first bytes, which have the rest of
// the read buffer as their capacity. See [wsstream.RestoreHost] for the one change.
func (p *proxy) firstRequest(out *side, client *net.TCPConn, start []byte) []byte {
	if !bytes.HasPrefix(start, []byte("GET /")) {
		return start
	}
	client.SetReadDeadline(time.Now().Add(headTime))
	defer client.SetReadDeadline(time.Time{})
	for len(start) < cap(start) && !bytes.Contains(start, []byte("\r\n\r\n")) {
		n, err := client.Read(start[len(start):cap(start)])
		start = start[:len(start)+n]
		if err != nil {
			break // if the connection has ended, the next read says so again
		}
	}
	request, changed := wsstream.RestoreHost(start, p.opts.to)
	if changed {
		p.log.Printf("%sthe page came straight from the server, so the Host header was changed to match", out.label())
	}
	return request
}

// releaseMemory returns free memory to the system when a burst of traffic is over. An idle
// program makes no garbage, so Go's collector would leave it for minutes.
func (p *proxy) releaseMemory(ctx context.Context) {
	const burst, quiet = 1 << 20, 64 << 10
	var atRelease, atTick int64
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		now := p.relayed.Load()
		if now-atRelease >= burst && now-atTick < quiet {
			runtime.GC() // a pooled buffer outlives one collection
			debug.FreeOSMemory()
			atRelease = now
		}
		atTick = now
	}
}
