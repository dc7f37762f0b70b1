package main

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
)

const withReader = "a reader goroutine and a channel"

func sessionSuites() []suite {
	return []suite{{"session", "UDP datagrams from a client to a server and back, 16 in flight", []input{
		{"64 B", func() race { return sessionRace(64) }},
		{"1,200 B", func() race { return sessionRace(1200) }},
	}, []ratio{versus("session", withReader), versus("session", "limit: bare sockets")}}}
}

func sessionRace(size int) race {
	const inFlight = 16
	// A lost datagram must end the run, not hang it.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	deadline, _ := ctx.Deadline()
	listen := func() *net.UDPConn {
		conn := must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
		check(conn.SetDeadline(deadline))
		return conn
	}
	var data frame.Frame = frame.Data{Payload: randomBytes(newRandom(), size)}

	serverConn := listen()
	server := must(session.NewServer(serverConn, session.Config{}))
	client := must(session.Join(ctx, listen(), serverConn.LocalAddr(), "player", session.Config{}))
	go func() {
		for e, err := server.Receive(ctx); err == nil; e, err = server.Receive(ctx) {
			if e.Kind == session.Received {
				server.Send(e.Player, e.Frame)
			}
		}
	}()

	near, far, wire := listen(), listen(), must(data.AppendBinary(nil))
	go func() {
		buf := make([]byte, len(wire))
		for n, from, err := far.ReadFromUDPAddrPort(buf); err == nil; n, from, err = far.ReadFromUDPAddrPort(buf) {
			far.WriteToUDPAddrPort(buf[:n], from)
		}
	}()
	farAddr := far.LocalAddr().(*net.UDPAddr).AddrPort()

	queuedNear, queuedFar := listen(), listen()
	echoes, requests := readInBackground(queuedNear), readInBackground(queuedFar)
	go func() {
		for d := range requests {
			queuedFar.WriteToUDPAddrPort(d.bytes, d.from)
		}
	}()
	queuedAddr := queuedFar.LocalAddr().(*net.UDPAddr).AddrPort()

	echoing := func(name string, send func(), receive func() int) contender {
		return timed(name, func() (sum int) {
			for range inFlight {
				send()
			}
			for range inFlight {
				sum += receive()
			}
			return sum
		})
	}
	return race{inFlight, []contender{
		echoing("session", func() { check(client.Send(data)) },
			func() int { return len(must(client.Receive(ctx)).Frame.(frame.Data).Payload) }),
		echoing(withReader, func() { must(queuedNear.WriteToUDPAddrPort(wire, queuedAddr)) },
			func() int { return len((<-echoes).bytes) - 1 }),
		echoing("limit: bare sockets", func() { must(near.WriteToUDPAddrPort(wire, farAddr)) },
			func() int { return must(near.Read(wire)) - 1 }),
	}, func() {
		cancel()
		client.Close()
		server.Close()
		near.Close()
		far.Close()
		queuedNear.Close()
		queuedFar.Close()
	}}
}

type datagram struct {
	bytes []byte
	from  netip.AddrPort
}

// readInBackground is the least that a program must do to keep reading its socket
// while the game is busy, and to give the game datagrams that it may keep. A
// session promises both.
func readInBackground(conn *net.UDPConn) <-chan datagram {
	datagrams := make(chan datagram, 1024)
	go func() {
		defer close(datagrams)
		buf := make([]byte, 1<<16)
		for n, from, err := conn.ReadFromUDPAddrPort(buf); err == nil; n, from, err = conn.ReadFromUDPAddrPort(buf) {
			datagrams <- datagram{bytes.Clone(buf[:n]), from}
		}
	}()
	return datagrams
}
