package main

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// serveHere starts a server that the test itself controls.
func serveHere(t *testing.T, cfg session.Config) (server *session.Server, addr string) {
	t.Parallel()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	server, err = session.NewServer(conn, cfg)
	wiretest.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	return server, conn.LocalAddr().String()
}

func TestTheServerSpeaksAndCloses(t *testing.T) {
	server, addr := serveHere(t, session.Config{})
	ann := startClient(t, addr, 0, "ann")
	sendRaw(t, addr, frame.Login{Name: "bob"})
	ann.prints("* [1] bob joined")
	ann.types("  indented\n/msg ann note\n/msg bob " + strings.Repeat("x", 256) + "\nend\n")
	lines := strings.Join([]string{ann.next(), ann.next(), ann.next(), ann.next()}, "\n") + "\n"
	for _, want := range []string{"[0] ann:   indented\n", "(to 0) [0] ann: note\n", "* not sent: 256 bytes", "[0] ann: end\n"} {
		wiretest.Equal(t, 1, strings.Count(lines, want))
	}
	wiretest.NoError(t, server.Broadcast(frame.Text{From: frame.System, To: frame.Everyone, Body: "bye"}))
	server.Close()
	ann.prints("* server: bye", "chat: session: the server ended the session (closed)") // and no word of bob
}

func TestPipedLinesAreSentAtTheServersPace(t *testing.T) {
	server, addr := serveHere(t, session.Config{})
	const lines = 10
	var out strings.Builder
	start := time.Now()
	status := run(t.Context(), []string{"join", "-addr", addr, "-name", "ann"}, strings.NewReader(strings.Repeat("x\n", lines)), &out, &out)
	if least := 2*grace + lines*16*time.Millisecond; status != 0 || time.Since(start) < least {
		t.Fatalf("status %d after %v, want 0 after at least %v: %s", status, time.Since(start), least, &out)
	}
	for range 1 + lines {
		e, err := server.Receive(t.Context())
		wiretest.NoError(t, err)
		wiretest.Equal(t, true, e.Kind != session.Left)
	}
}

func TestMissesSetsHowOftenAPlayerIsProbed(t *testing.T) {
	server, addr := startServer(t, "-probe", "20ms", "-misses", "5")
	conn, err := net.Dial("udp", addr)
	wiretest.NoError(t, err)
	defer conn.Close()
	_, err = conn.Write(wiretest.Encode(t, frame.Login{Name: "mute"}))
	wiretest.NoError(t, err)
	server.prints("* [0] mute joined", "* [0] mute left (timed out)")
	wiretest.NoError(t, conn.SetReadDeadline(time.Now().Add(5*time.Second)))
	buf := make([]byte, 8)
	for range 1 + 5 { // its ID, and the probes
		_, err = conn.Read(buf)
		wiretest.NoError(t, err)
	}
	wiretest.Equal(t, wiretest.Encode(t, frame.Probe{Missed: 4}), buf[:2])
}
