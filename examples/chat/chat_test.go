package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// TestMain lets the tests start this binary as the chat program.
func TestMain(m *testing.M) {
	if os.Getenv("GAMEWIRE_BE_CHAT") != "" {
		main()
	}
	m.Run()
}

// process is a running chat program. Its output and its errors are one stream.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	stdin io.WriteCloser
	lines *bufio.Reader
}

func start(t *testing.T, args ...string) *process {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), "GAMEWIRE_BE_CHAT=1", "GORACE=atexit_sleep_ms=0")
	stdin, err := cmd.StdinPipe()
	wiretest.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	wiretest.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	wiretest.NoError(t, cmd.Start())
	t.Cleanup(func() { cancel(); cmd.Wait() })
	return &process{t, cmd, stdin, bufio.NewReader(stdout)}
}

func startServer(t *testing.T, flags ...string) (p *process, addr string) {
	t.Parallel()
	p = start(t, append([]string{"serve", "-addr", "127.0.0.1:0"}, flags...)...)
	addr, ok := strings.CutPrefix(p.next(), "listening on ")
	wiretest.Equal(t, true, ok)
	return p, addr
}

func startClient(t *testing.T, addr string, id int, name string) *process {
	p := start(t, "join", "-addr", addr, "-name", name)
	p.prints(fmt.Sprintf("* you are [%d] %s; %s", id, name, help))
	return p
}

func (p *process) next() string {
	p.t.Helper()
	line, err := p.lines.ReadString('\n')
	wiretest.NoError(p.t, err)
	return strings.TrimSuffix(line, "\n")
}

func (p *process) prints(lines ...string) {
	p.t.Helper()
	for _, want := range lines {
		wiretest.Equal(p.t, want, p.next())
	}
}

func (p *process) types(input string) {
	_, err := io.WriteString(p.stdin, input)
	wiretest.NoError(p.t, err)
}

func (p *process) exits(status int) {
	p.t.Helper()
	io.Copy(io.Discard, p.lines)
	p.cmd.Wait()
	wiretest.Equal(p.t, status, p.cmd.ProcessState.ExitCode())
}

func TestConversation(t *testing.T) {
	server, addr := startServer(t)
	ann, bob := startClient(t, addr, 0, "ann"), startClient(t, addr, 1, "坦克")
	ann.prints("* [1] 坦克 joined")
	bob.prints("* [0] ann joined")

	longest := strings.Repeat("你", 85)
	for _, step := range []struct{ typed, annSees, bobSees string }{
		{"\ufeffhello\r\n\r\n \n", "[0] ann: hello", "[0] ann: hello"},
		{longest + "\r\n", "[0] ann: " + longest, "[0] ann: " + longest},
		{longest + "!\n", "* not sent: 256 bytes are over the limit of 255", ""},
		{strings.Repeat("x", 200_000) + "\n", "* not sent: the line is far over the limit of 255 bytes", ""},
		{"/msg 坦克\u3000a  b\r\n", "(to 1) [0] ann: a  b", "(to 1) [0] ann: a  b"},
		{"/msg 1 c\n", "(to 1) [0] ann: c", "(to 1) [0] ann: c"},
		{"/msg ann note\n", "(to 0) [0] ann: note", ""},
		{"/msg eve d\n", "* not sent: eve is not here; try /who", ""},
		{"/msg 1\n", "* not sent: write /msg WHO TEXT", ""},
		{"/mgs 1 secret\n", "* not sent: /mgs is no command; " + help, ""},
		{"//who\n", "[0] ann: /who", "[0] ann: /who"},
	} {
		ann.types(step.typed)
		ann.prints(step.annSees)
		if step.bobSees != "" {
			bob.prints(step.bobSees)
		}
	}
	ann.types("/who\r\nno newline")
	ann.prints("* [0] ann is here", "* [1] 坦克 is here")
	ann.stdin.Close()
	ann.exits(0)
	bob.prints("[0] ann: no newline", "* [0] ann left (logged out)")
	bob.types("/quit\r\n")
	bob.exits(0)
	server.prints("* [0] ann joined", "* [1] 坦克 joined", "[0] ann: hello")
}

func TestAnAmbiguousReceiverGetsNothing(t *testing.T) {
	_, addr := startServer(t)
	first, second := startClient(t, addr, 0, "1"), startClient(t, addr, 1, "[0]")
	first.prints("* [1] [0] joined")
	first.types("/msg 1 a\n/msg [1] b\n")
	first.prints("* not sent: 1 could be [0] 1 or [1] [0]; give the ID in its brackets")
	second.prints("* [0] 1 joined", "(to 1) [0] 1: b")
}

// sendRaw sends frames from one address, with no Client, and then stays silent.
func sendRaw(t *testing.T, addr string, frames ...frame.Frame) {
	conn, err := net.Dial("udp", addr)
	wiretest.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	for _, f := range frames {
		_, err := conn.Write(wiretest.Encode(t, f))
		wiretest.NoError(t, err)
	}
}

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	const (
		sent  = "\x1b[2J\r\n\a\x00\x7f\u009b\x9b\xff\u202e\u2066\u200f\u2028|你好\u3000こんにちは\t한글 👩\u200d💻"
		shown = "�[2J������������|你好\u3000こんにちは 한글 👩\u200d💻"
	)
	server, addr := startServer(t)
	ann := startClient(t, addr, 0, "ann")
	server.prints("* [0] ann joined")
	sendRaw(t, addr, frame.Login{Name: sent}, frame.Data{Payload: []byte(sent)},
		frame.Text{From: 1, To: frame.Everyone, Body: sent}, frame.Text{From: 1, To: 0, Body: sent}, frame.Logout{ID: 1})
	for _, p := range []*process{server, ann} {
		who := "[1] " + shown
		p.prints("* "+who+" joined", who+": "+shown, "(to 0) "+who+": "+shown, "* "+who+" left (logged out)")
	}
}

func TestCtrlC(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("os.Process.Signal cannot send Ctrl-C on Windows")
	}
	server, addr := startServer(t)
	ann, bob := startClient(t, addr, 0, "ann"), startClient(t, addr, 1, "bob")
	wiretest.NoError(t, ann.cmd.Process.Signal(os.Interrupt))
	ann.exits(0)
	bob.prints("* [0] ann joined", "* [0] ann left (logged out)")
	wiretest.NoError(t, server.cmd.Process.Signal(os.Interrupt))
	server.exits(0)
	bob.prints("chat: session: the server ended the session (closed)")
	bob.exits(1)
}

func TestFailuresNameTheirCause(t *testing.T) {
	_, addr := startServer(t)
	mute, err := net.ListenPacket("udp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	defer mute.Close()
	for args, want := range map[string]struct {
		status int
		text   string
	}{
		"":                                   {2, "usage: chat serve"},
		"serve -h":                           {0, "-misses"},
		"serve -name x":                      {2, "not defined: -name"},
		"serve extra":                        {2, `unexpected argument "extra"`},
		"serve -misses 0":                    {2, "above zero"},
		"serve -addr 127.0.0.1:0 -probe 1us": {1, "ProbeInterval of 1µs"},
		"serve -addr " + addr:                {1, "listen udp"},
		"join":                               {2, "needs -name"},
		"join -name x -addr 127.0.0.1":       {1, "missing port"},
		"join -name x -addr " + addr:         {1, "reading input: unplugged"},
		"join -addr " + addr + " -name " + strings.Repeat("x", 256):  {1, "length 256 is over"},
		"join -name x -probe 5ms -addr " + mute.LocalAddr().String(): {1, "does not answer"},
	} {
		var stderr strings.Builder
		status := run(t.Context(), strings.Fields(args), iotest.ErrReader(errors.New("unplugged")), io.Discard, &stderr)
		if status != want.status || !strings.Contains(stderr.String(), want.text) {
			t.Errorf("chat %s: got %d and %q, want %v", args, status, &stderr, want)
		}
	}
}
