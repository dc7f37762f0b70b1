package main

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"runtime"
	"strings"
	"sync"

	"github.com/gamewire/gamewire/internal/dev/bench/talk"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

const (
	echoBurst   = 2000
	bareMux     = "Conn and Mux"
	bareSockets = "a bare socket for each caller"
	targetCount = 3
	withDrain   = "peer, with Drain"
)

// unthrottled keeps the rate limit working, but too high to make anyone wait.
var unthrottled = stream.Config{ReadRate: 1<<31 - 1}

func connectionSuites() []suite {
	chat := talk.Chat{Channel: 1, To: "ada", Text: strings.Repeat("x", 1<<10)}
	return []suite{
		{"peer-messages", "Typed messages to a server and back, 2,000 at a time, on loopback", []input{
			{"22 B", func() race { return echoRace(talk.Move{Seq: 3}, func(m talk.Move) int { return int(m.Seq) }) }},
			{"1 KiB", func() race { return echoRace(chat, func(c talk.Chat) int { return len(c.Text) }) }},
		}, []ratio{versus("peer", bareMux), versus(withDrain, bareMux)}},
		{"peer-features", "The same messages, with each of a server's features", []input{
			{"22 B", func() race { return featureRace(talk.Move{Seq: 3}, func(m talk.Move) int { return int(m.Seq) }) }},
			{"1 KiB", func() race { return featureRace(chat, func(c talk.Chat) int { return len(c.Text) }) }},
		}, []ratio{versus(withResume, "peer"), versus(withWatch, "peer"), versus(inMemory, "peer")}},
		{"peer-joins", "Connecting, the handshake and closing, on loopback", []input{{"one player", joinRace}},
			[]ratio{versus(withEnter, "peer"), versus(withResume, "peer"), versus(withDatagrams, "peer")}},
		{"peer-calls", "Calls on one loopback connection", []input{
			{"one at a time", func() race { return callRace(1) }},
			{"64 in flight", func() race { return callRace(64) }},
		}, []ratio{versus("peer", "grpc-go"), versus(bareSockets, "grpc-go")}},
	}
}

// rig starts servers and clients, and stops them all at the end.
type rig struct {
	ctx     context.Context
	cancel  func()
	running sync.WaitGroup
}

func newRig() *rig {
	r := new(rig)
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

func (r *rig) stop() {
	r.cancel()
	r.running.Wait()
}

func listenAndDial() (net.Listener, net.Conn) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	return listener, must(net.Dial("tcp", listener.Addr().String()))
}

func newTalkServer() *peer.Server[*peer.Conn] {
	server := peer.NewServer(talk.Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	server.Config = unthrottled
	return server
}

// connect serves server, and connects client to it.
func (r *rig) connect(server *peer.Server[*peer.Conn], client *peer.Client) {
	listener, conn := listenAndDial()
	r.running.Go(func() { check(server.Serve(r.ctx, listener)) })
	check(client.Connect(r.ctx, conn))
}

// echoCount adds up the echoes of one burst, and then hands over their sum.
type echoCount struct {
	count, sum int
	done       chan int
}

func newEchoCount() *echoCount { return &echoCount{done: make(chan int, 1)} }

func (t *echoCount) add(n int) {
	t.sum += n
	t.count++
	if t.count == echoBurst {
		t.done <- t.sum
		t.count, t.sum = 0, 0
	}
}

// echoRace has each side encode, send, read, decode and dispatch every message.
func echoRace[M oneWay[M]](m M, checksum func(M) int) race {
	r := newRig()
	return race{echoBurst, []contender{
		timed("peer", echoThroughPeer(r, m, checksum)),
		timed(withDrain, echoThroughLoop(r, m, checksum)),
		timed(bareMux, echoThroughMux(r, m, checksum)),
	}, r.stop}
}

func newEchoPair[M oneWay[M]](checksum func(M) int) (*peer.Server[*peer.Conn], *peer.Client, *echoCount) {
	server, client, echoes := newTalkServer(), peer.NewClient(talk.Protocol), newEchoCount()
	peer.Handle(server, func(c *peer.Conn, m M) error { return peer.Send(c, m) })
	peer.On(client, func(m M) { echoes.add(checksum(m)) })
	return server, client, echoes
}

func echoThroughPeer[M oneWay[M]](r *rig, m M, checksum func(M) int) func() int {
	server, client, echoes := newEchoPair(checksum)
	r.connect(server, client)
	return func() int {
		for range echoBurst {
			check(peer.Send(client, m))
		}
		return <-echoes.done
	}
}

// echoThroughLoop has a game loop that does nothing but drain.
func echoThroughLoop[M oneWay[M]](r *rig, m M, checksum func(M) int) func() int {
	server, client, echoes := newEchoPair(checksum)
	server.MaxBacklog = -1
	listener, conn := listenAndDial()
	loop := server.Start(r.ctx, listener)
	check(client.Connect(r.ctx, conn))
	r.running.Go(func() {
		<-r.ctx.Done()
		loop.Close()
	})
	return func() int {
		for range echoBurst {
			check(peer.Send(client, m))
		}
		for len(echoes.done) == 0 {
			check(loop.Drain())
			runtime.Gosched()
		}
		return <-echoes.done
	}
}

func echoThroughMux[M oneWay[M]](r *rig, m M, checksum func(M) int) func() int {
	var server, client message.Mux[*stream.Conn]
	echoes := newEchoCount()
	message.Handle(&server, func(c *stream.Conn, m M) error { return stream.SendValue(c, m) })
	message.Handle(&client, func(_ *stream.Conn, m M) error {
		echoes.add(checksum(m))
		return nil
	})
	dispatch := func(mux *message.Mux[*stream.Conn], c *stream.Conn) {
		defer c.Abort()
		for m, err := range c.Views() {
			if err != nil {
				return
			}
			check(mux.Dispatch(c, m))
		}
	}
	l := newLoopback()
	near, far := l.pair()
	conn := stream.NewConn(near)
	r.running.Go(func() { dispatch(&server, stream.NewConn(far)) })
	r.running.Go(func() { dispatch(&client, conn) })
	context.AfterFunc(r.ctx, l.close)
	return func() int {
		for range echoBurst {
			check(stream.SendValue(conn, m))
		}
		return <-echoes.done
	}
}

// callRace makes the same call from inFlight goroutines.
func callRace(inFlight int) race {
	const calls = 512
	r := newRig()
	server, client := newTalkServer(), peer.NewClient(talk.Protocol)
	peer.HandleCall(server, func(_ *peer.Conn, cast talk.Cast) (talk.Reply, error) {
		return talk.Reply{Seq: cast.Seq, Code: uint8(len(cast.Targets)), X: 1, Y: 2, Z: 3, Note: "hit"}, nil
	})
	r.connect(server, client)

	calling := func(name string, call func(caller int, seq uint32) int) contender {
		return timed(name, func() (sum int) {
			sums := make(chan int, inFlight)
			for caller := range inFlight {
				go func() {
					sum := 0
					for seq := range uint32(calls / inFlight) {
						sum += call(caller, seq)
					}
					sums <- sum
				}()
			}
			for range inFlight {
				sum += <-sums
			}
			return sum
		})
	}
	targets := (&[targetCount]uint32{7, 8, 9})[:]
	contenders := []contender{calling("peer", func(_ int, seq uint32) int {
		reply := must(peer.Call(context.Background(), client, talk.Cast{Seq: seq, Spell: 2, Targets: targets}))
		return int(reply.Seq) + int(reply.Code)
	})}
	for _, workers := range []int{0, runtime.GOMAXPROCS(0), 64} {
		contenders = append(contenders, calling("grpc-go", grpcCaller(r, workers, targets)))
	}
	return race{calls, append(contenders, calling(bareSockets, socketCaller(r, inFlight))), r.stop}
}

// socketCaller shows what the system alone costs: each caller writes a request's worth of
// bytes to a socket of its own, and reads their echo.
func socketCaller(r *rig, inFlight int) func(caller int, seq uint32) int {
	const size = 32
	l := newLoopback()
	context.AfterFunc(r.ctx, l.close)
	sockets, buffers := make([]net.Conn, inFlight), make([][size]byte, inFlight)
	for i := range sockets {
		var far net.Conn
		sockets[i], far = l.pair()
		r.running.Go(func() {
			for b := make([]byte, size); ; {
				if _, err := io.ReadFull(far, b); err != nil {
					return
				}
				far.Write(b)
			}
		})
	}
	return func(caller int, seq uint32) int {
		b := buffers[caller][:]
		binary.LittleEndian.PutUint32(b, seq+targetCount)
		must(sockets[caller].Write(b))
		must(io.ReadFull(sockets[caller], b))
		return int(binary.LittleEndian.Uint32(b))
	}
}

// oneWay is a message that can be both sent and handled.
type oneWay[M any] interface {
	peer.Message
	message.Decodable[M]
}
