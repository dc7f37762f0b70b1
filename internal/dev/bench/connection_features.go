package main

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/talk"
	"github.com/gamewire/gamewire/stream/peer"
)

const (
	withResume    = "with a ResumeWindow"
	withWatch     = "with a Watch that counts"
	withEnter     = "with Credentials and Enter"
	withDatagrams = "with Datagrams"
	inMemory      = "on a MemoryListener"
)

type talkServer = peer.Server[*peer.Conn]

func allowResume(s *talkServer) { s.ResumeWindow = time.Minute }

func listenOnLoopback() net.Listener { return must(net.Listen("tcp", "127.0.0.1:0")) }

func dialerOf(listener net.Listener) func(context.Context) (net.Conn, error) {
	return func(context.Context) (net.Conn, error) { return net.Dial("tcp", listener.Addr().String()) }
}

// featureRace is echoRace for servers that each have one feature turned on.
func featureRace[M oneWay[M]](m M, checksum func(M) int) race {
	r := newRig()
	echoing := func(name string, listener net.Listener, dial func(context.Context) (net.Conn, error), set func(*talkServer)) contender {
		server, client, echoes := newEchoPair(checksum)
		set(server)
		r.running.Go(func() { check(server.Serve(r.ctx, listener)) })
		client.Redial = dial
		check(client.Connect(r.ctx, must(dial(r.ctx))))
		return timed(name, func() int {
			for range echoBurst {
				check(peer.Send(client, m))
			}
			return <-echoes.done
		})
	}
	onLoopback := func(name string, set func(*talkServer)) contender {
		listener := listenOnLoopback()
		return echoing(name, listener, dialerOf(listener), set)
	}
	var bytes atomic.Int64
	count := func(t peer.Traffic) error {
		bytes.Add(int64(t.Size))
		return nil
	}
	memory := peer.NewMemoryListener()
	return race{echoBurst, []contender{
		onLoopback("peer", func(*talkServer) {}),
		onLoopback(withResume, allowResume),
		onLoopback(withWatch, func(s *talkServer) { s.Watch = func(*peer.Conn) func(peer.Traffic) error { return count } }),
		echoing(inMemory, memory, memory.Dial, func(*talkServer) {}),
	}, r.stop}
}

// joinRace has one player after another connect and leave.
func joinRace() race {
	r := newRig()
	joining := func(name string, credentials []byte, set func(*talkServer)) contender {
		server, listener := newTalkServer(), listenOnLoopback()
		set(server)
		r.running.Go(func() { check(server.Serve(r.ctx, listener)) })
		return timed(name, func() int {
			client := peer.NewClient(talk.Protocol)
			client.Credentials = credentials
			client.Redial = dialerOf(listener)
			check(client.Connect(r.ctx, must(client.Redial(r.ctx))))
			check(client.Close())
			return 1
		})
	}
	return race{1, []contender{
		joining("peer", nil, func(*talkServer) {}),
		joining(withEnter, make([]byte, 1<<10), func(s *talkServer) { s.Enter = func(*peer.Conn) error { return nil } }),
		joining(withResume, nil, allowResume),
		joining(withDatagrams, nil, func(s *talkServer) { s.Datagrams = must(net.ListenPacket("udp", "127.0.0.1:0")) }),
	}, r.stop}
}
