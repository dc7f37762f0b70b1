//go:build race

package stream_test

import (
	"bytes"
	"io"
	"net"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func spoilt(size int) []byte { return bytes.Repeat([]byte{0xdb}, size) }

func TestKeptViewsAreSpoilt(t *testing.T) {
	all := sized(1, 185, 186, 5000, 100_000, 2)
	for name, view := range map[string]func(wire []byte, keep func(content []byte)){
		"Reader": func(wire []byte, keep func([]byte)) {
			for m := range stream.NewReader(bytes.NewReader(wire)).Views() {
				keep(m.Content)
			}
		},
		"Conn": func(wire []byte, keep func([]byte)) {
			near, peer := net.Pipe()
			go func() { peer.Write(wire); peer.Close() }()
			for m := range stream.NewConn(near).Views() {
				keep(m.Content)
			}
		},
		"PacketReader": func(wire []byte, keep func([]byte)) {
			r, _ := stream.NewPacketReader(bytes.NewReader(wire), classFlagSize)
			for p := range r.Views() {
				keep(p.Content)
			}
		},
		"Decoder": func(wire []byte, keep func([]byte)) {
			new(stream.Decoder).Feed(wire, func(m message.Message) error { keep(m.Content); return nil })
		},
		"PacketDecoder": func(wire []byte, keep func([]byte)) {
			d, _ := stream.NewPacketDecoder(classFlagSize)
			d.Feed(wire, func(p stream.Packet) error { keep(p.Content); return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			var kept [][]byte
			wire := wiretest.Stream(all...)
			view(wire, func(content []byte) {
				wiretest.Equal(t, all[len(kept)].Content, content)
				kept = append(kept, content)
			})
			for i, m := range all {
				wiretest.Equal(t, spoilt(len(m.Content)), kept[i])
			}
			wiretest.Equal(t, wiretest.Stream(all...), wire) // which is the caller's
		})
	}
}

func TestAViewLastsUntilTheNextRead(t *testing.T) {
	all := sized(3, 4, 5, 6)
	for _, next := range []func(*stream.Reader){
		func(r *stream.Reader) { r.ReadMessage() },
		func(r *stream.Reader) { r.Read(make([]byte, 1)) },
	} {
		r := stream.NewReader(bytes.NewReader(wiretest.Stream(all...)))
		owned, _ := r.ReadMessage()
		var view message.Message
		for view = range r.Views() {
			break
		}
		wiretest.Equal(t, all[1], view)
		next(r)
		wiretest.Equal(t, spoilt(4), view.Content)
		wiretest.Equal(t, all[0], owned)
	}

	var view message.Message
	new(stream.Decoder).Feed(wiretest.Stream(all...), func(m message.Message) error { view = m; return io.EOF })
	wiretest.Equal(t, spoilt(3), view.Content)
}
