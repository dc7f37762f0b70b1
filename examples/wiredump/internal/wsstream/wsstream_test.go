package wsstream

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

const (
	request  = "GET /play?token=secret HTTP/1.1\r\nHost: 127.0.0.1:7001\r\nupgrade: WebSocket\r\n\r\n"
	response = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n"
)

// unwrap returns the payload, and the notes and the error as lines.
func unwrap(src io.Reader) (payload, log string) {
	r, err := NewReader(bufio.NewReader(src), func(note string) { log += note + "\n" })
	var got []byte
	if err == nil {
		got, err = io.ReadAll(r)
	}
	return string(got), log + fmt.Sprint(err)
}

var streams = []struct{ wire, payload, log string }{
	{request + "\x82\x85\x01\x02\x03\x04igohn", "hello", `handshake: "GET /play"` + "\n<nil>"},
	{response + "\x02\x01a" + "\x89\x01?" + "\x00\x00" + "\x80\x01b" + "\x82\x01c", "abc", "<nil>"},
	{response + "\x82\x7e\x01\x00" + strings.Repeat("x", 256) + "\x82\x7f\x00\x00\x00\x00\x00\x00\x00\x01y", strings.Repeat("x", 256) + "y", "<nil>"},
	{response + "\x01\x02\x1b\n" + "\x80\x7e\x00\x80" + strings.Repeat("t", 128) + "\x82\x01a", "a", `text of 2 bytes, which is no part of the stream: "\x1b\n"`},
	{response + "\x88\x04\x03\xe9by" + "\x88\x00", "", "close 1001 \"by\"\nWebSocket close\n"},
	{response + "\x82\x05he", "he", "ends within a frame"},
	{response + "\x81\x05he", "", "ends within a frame"},
	{response + "\x82\x7e\x01", "", "ends within a frame's header"},
	{response + "\x82\x7f\x80\x00\x00\x00\x00\x00\x00\x00", "", "negative"},
	{response + "\xc2\x01a", "", "compression"},
	{response + "\x83\x00", "", "opcode 3"},
	{response[:20], "", "ends within its HTTP head"},
	{"GET / HTTP/1.1\r\nHost: a\r\n\r\n", "", `plain HTTP: "GET / HTTP/1.1"`},
	{"HTTP/1.1 426 Upgrade Required\r\nUpgrade: websocket\r\n\r\n", "", `plain HTTP: "HTTP/1.1 426`},
}

func TestStreams(t *testing.T) {
	for _, c := range streams {
		payload, log := unwrap(strings.NewReader(c.wire))
		if wiretest.Equal(t, c.payload, payload); !strings.Contains(log, c.log) {
			t.Errorf("%q gave %q, want %q", c.wire, log, c.log)
		}
	}
	_, log := unwrap(strings.NewReader("GET /" + strings.Repeat("a", maxHeadLen)))
	wiretest.Equal(t, "websocket: the HTTP head is over 65536 bytes", log)
}

// FuzzReader checks that the log is printable, and that how the bytes arrive changes nothing.
func FuzzReader(f *testing.F) {
	for _, c := range streams {
		f.Add(c.wire)
	}
	f.Fuzz(func(t *testing.T, wire string) {
		payload, log := unwrap(strings.NewReader(wire))
		slowPayload, slowLog := unwrap(iotest.OneByteReader(strings.NewReader(wire)))
		wiretest.Equal(t, payload+log, slowPayload+slowLog)
		wiretest.Equal(t, false, strings.ContainsFunc(log, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }))
		RestoreHost([]byte(wire), "127.0.0.1:7000")
	})
}

func TestIsHTTPWaitsForNoByteThatItDoesNotNeed(t *testing.T) {
	for start, want := range map[string]bool{"GET /": true, "HTTP/1.": true, "HEAD /": true, "\x01": false, "GET\x00": false} {
		src := &wiretest.Source{Chunks: [][]byte{[]byte(start), []byte("later")}}
		wiretest.Equal(t, want, IsHTTP(bufio.NewReader(src)))
		wiretest.Equal(t, 1, len(src.Chunks))
	}
}

func TestRestoreHost(t *testing.T) {
	withOrigin := func(origin string) []byte {
		return []byte(strings.Replace(request, "\r\n\r\n", "\r\nOrigin: "+origin+"\r\n\r\nframes", 1))
	}
	for _, c := range []struct{ origin, server, host string }{
		{"http://localhost:7000", "127.0.0.1:7000", "localhost:7000"},
		{"http://[::1]:7000", ":7000", "[::1]:7000"},
		{"http://game.example", "Game.example:80", "game.example"},
		{"http://127.0.0.1:7001", "127.0.0.1:7000", ""}, // the page came through the proxy
		{"http://localhost:5173", "localhost:7000", ""},
		{"http://other.example:7000", "localhost:7000", ""},
		{"https://localhost:7000", "localhost:7000", ""},
		{"null", ":80", ""},
	} {
		want := withOrigin(c.origin)
		if c.host != "" {
			want = bytes.Replace(want, []byte("127.0.0.1:7001"), []byte(c.host), 1)
		}
		got, changed := RestoreHost(withOrigin(c.origin), c.server)
		wiretest.Equal(t, string(want), string(got))
		wiretest.Equal(t, c.host != "", changed)
	}
}
