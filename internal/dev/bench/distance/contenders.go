package main

import (
	"bufio"
	"context"
	"encoding"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"

	"github.com/gamewire/gamewire/internal/dev/bench/distance/shooter"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream/peer"
)

// throughPeer is a stream/peer server and client, with default settings.
func throughPeer(ctx context.Context, g game, listener net.Listener, conn net.Conn, got func(uint32)) (session, error) {
	return startPeer(ctx, g, listener, nil, conn, got)
}

// withDatagrams is the same, with a UDP socket at the listener's address.
func withDatagrams(ctx context.Context, g game, listener net.Listener, conn net.Conn, got func(uint32)) (session, error) {
	socket, err := net.ListenPacket("udp4", listener.Addr().String())
	if err != nil {
		return session{}, err
	}
	s, err := startPeer(ctx, g, listener, socket, conn, got)
	s.repeats = 2
	return s, err
}

func startPeer(ctx context.Context, g game, listener net.Listener, datagrams net.PacketConn, conn net.Conn, got func(uint32)) (session, error) {
	joined := make(chan *peer.Conn, 1)
	server := peer.NewServer(g.protocol, func(c *peer.Conn) (*peer.Conn, error) {
		joined <- c
		return c, nil
	}, nil)
	// The path vanishes when the game ends, which the server would log.
	server.Config.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	server.Datagrams = datagrams
	client := peer.NewClient(g.protocol)
	g.watch(client, got)
	if g.hasInputs {
		peer.Handle(server, func(*peer.Conn, shooter.Inputs) error { return nil })
		peer.On(client, func(shooter.Kill) {})
		peer.On(client, func(shooter.Chat) {})
	}
	go server.Serve(ctx, listener)
	if err := client.Connect(ctx, conn); err != nil {
		return session{}, err
	}
	players := []*peer.Conn{<-joined}
	broadcast := g.newBroadcaster()
	return session{
		sendTick: func(tick int) error {
			err := broadcast(players, tick)
			for _, kill := range g.ticks[tick].kills {
				err = errors.Join(err, peer.Broadcast(players, kill))
			}
			for _, chat := range g.ticks[tick].chats {
				err = errors.Join(err, peer.Broadcast(players, chat))
			}
			return err
		},
		sendInputs: func(inputs shooter.Inputs) error { return peer.Send(client, inputs) },
	}, nil
}

// The Flags of the messages that byHand sends.
const (
	worldFlag = iota
	otherFlag
)

// byHand sends each tick's varint delta on a bare socket, in one write with the tick's kills and
// chat. Its messages have the same header as ours. It has no pings and no acknowledgements, and
// its client only counts the deltas.
func byHand(ctx context.Context, g game, listener net.Listener, conn net.Conn, got func(uint32)) (session, error) {
	server, err := listener.Accept()
	if err != nil {
		return session{}, err
	}
	context.AfterFunc(ctx, func() { server.Close() })
	go io.Copy(io.Discard, server)
	go countDeltas(g, bufio.NewReader(conn), got)
	return session{
		sendTick: func(tick int) error {
			var out batch
			out.add(worldFlag, g.ticks[tick].byHand)
			for _, kill := range g.ticks[tick].kills {
				out.addValue(kill)
			}
			for _, chat := range g.ticks[tick].chats {
				out.addValue(chat)
			}
			return out.writeTo(server)
		},
		sendInputs: func(inputs shooter.Inputs) error {
			var out batch
			out.addValue(inputs)
			return out.writeTo(conn)
		},
	}, nil
}

func countDeltas(g game, in *bufio.Reader, got func(uint32)) {
	var header [message.HeaderLen]byte // Class, Flag and Size
	for tick := 0; ; {
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return
		}
		if _, err := in.Discard(int(binary.LittleEndian.Uint32(header[2:]))); err != nil {
			return
		}
		if header[1] == worldFlag {
			got(g.ticks[tick].checksum)
			tick++
		}
	}
}

// A batch is the messages of one write, and any error in encoding them.
type batch struct {
	bytes []byte
	err   error
}

func (b *batch) add(flag byte, content []byte) {
	var err error
	b.bytes, err = message.Message{Flag: flag, Content: content}.AppendBinary(b.bytes)
	b.err = errors.Join(b.err, err)
}

func (b *batch) addValue(v encoding.BinaryAppender) {
	content, err := v.AppendBinary(nil)
	b.err = errors.Join(b.err, err)
	b.add(otherFlag, content)
}

func (b *batch) writeTo(conn net.Conn) error {
	if b.err != nil {
		return b.err
	}
	_, err := conn.Write(b.bytes)
	return err
}
