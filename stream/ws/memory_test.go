package ws_test

import (
	"bytes"
	"io"
	"net"
	"runtime"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/socket"
)

// No ledger counts what a WebSocket holds, so docs/limits.md allows each one this much.
const mostHeld = 8 << 10

// expectLittleHeld fails if hold makes a server's connection keep more than mostHeld.
func expectLittleHeld(t *testing.T, hold func(client, server net.Conn)) {
	s := newSite(t, false)
	var clients, servers [16]net.Conn
	for i := range clients {
		clients[i], servers[i] = s.pair(t)
		socketOf(servers[i]).SetWriteBuffer(8 << 10)
	}
	before := wiretest.LiveHeap()
	for i := range clients {
		hold(clients[i], servers[i])
	}
	if each := (wiretest.LiveHeap() - before) / len(clients); each > mostHeld {
		t.Errorf("each connection holds %d bytes, want at most %d", each, mostHeld)
	}
	for _, server := range servers {
		socketOf(server).Close() // so that Close does not wait for room
	}
}

func TestInputThatWaitsHoldsLittleMemory(t *testing.T) {
	frames := bytes.Repeat(clientFrame(final|binaryData, make([]byte, 100)), 200)
	expectLittleHeld(t, func(client, server net.Conn) {
		write(t, under(client), frames)
		for range 10 {
			must(io.ReadFull(server, make([]byte, 100)))
		}
	})
}

func TestOutputThatWaitsHoldsLittleMemory(t *testing.T) {
	content := make([]byte, 1<<20)
	expectLittleHeld(t, func(_, server net.Conn) {
		for must(server.(socket.FramedLayer).TryWrite(content)) > 0 {
		}
		go server.Write(content)
		time.Sleep(5 * time.Millisecond) // until it blocks
	})
	runtime.KeepAlive(content)
}

func TestAnAnswerWaitsForTheEndOfAHalfWrittenFrame(t *testing.T) {
	client, server := newSite(t, false).pair(t)
	socketOf(server).SetWriteBuffer(8 << 10)
	content := wiretest.Noise(1, 4<<20)
	rest := content
	for n := 1; n > 0; rest = rest[n:] {
		n = must(server.(socket.FramedLayer).TryWrite(rest))
	}
	write(t, under(client), clientFrame(closing, closeCode(1000)))
	_, err := server.Read(make([]byte, 1))
	wiretest.ErrorIs(t, err, io.EOF)
	time.Sleep(10 * time.Millisecond) // the answer finds the frame unfinished

	go server.Write(rest)
	got, err := io.ReadAll(client) // which ends cleanly only at a close frame
	wiretest.NoError(t, err)
	if !bytes.HasPrefix(content, got) || len(got) < len(content)-len(rest) {
		t.Errorf("got %d bytes, want the content up to the end of a frame", len(got))
	}
}
