package peer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
	v3 "github.com/gamewire/gamewire/stream/peer/internal/v3"
)

var versions = []*message.Protocol{1: v1.Protocol, 2: v2.Protocol, 3: v3.Protocol}

// goRunner is the Go client's runner. It is a game loop that drains every millisecond.
type goRunner struct {
	dial        func(url, pin string) (net.Conn, error)
	out         chan string
	client      *Client
	loop        *Loop
	version     int
	credentials string
	cancels     map[string]context.CancelFunc
	calls       sync.WaitGroup
	floods      bool
}

func startGoRunner(t *testing.T, dial func(url, pin string) (net.Conn, error)) *runner {
	g := &goRunner{dial: dial, out: make(chan string, 1000), cancels: map[string]context.CancelFunc{}}
	input, commands := io.Pipe()
	events, output := io.Pipe()
	lines := make(chan string)
	var running sync.WaitGroup
	running.Go(func() {
		defer close(lines)
		scanner := bufio.NewScanner(input)
		for scanner.Buffer(nil, 4<<20); scanner.Scan(); {
			lines <- scanner.Text()
		}
	})
	running.Go(func() { g.run(lines) })
	running.Go(func() {
		defer output.Close()
		for event := range g.out {
			io.WriteString(output, event+"\n")
		}
	})
	t.Cleanup(func() {
		commands.Close()
		running.Wait()
	})
	return attach(t, commands, events)
}

func (g *goRunner) print(words ...any) { g.out <- line(words...) }

func (g *goRunner) run(commands <-chan string) {
	defer close(g.out)
	g.print("ready tcp tls ws threaded")
	tick := time.NewTicker(time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case command, ok := <-commands:
			if ok {
				g.obey(strings.Fields(command))
				continue
			}
			if g.loop != nil {
				g.loop.Close()
			}
			g.calls.Wait()
			return
		case <-tick.C:
		}
		for i := 0; i < 4 && g.floods; i++ {
			g.floods = Send(g.client, v1.Note{Text: strings.Repeat("x", 1000)}) == nil
		}
		if g.loop == nil {
			continue
		}
		if err := g.loop.Drain(); err != nil {
			g.print("closed", describe(err))
			g.loop = nil
		}
	}
}

func (g *goRunner) obey(words []string) {
	number := func(i int) int {
		n, _ := strconv.Atoi(words[i])
		return n
	}
	textAt := func(i int) string {
		b, _ := hex.DecodeString(words[i][1:])
		return string(b)
	}
	var unsent error
	switch words[0] {
	case "credentials":
		g.credentials = textAt(1)
	case "aim":
		unsent = Send(g.client, v2.Aim{N: uint32(number(1)), Padding: strings.Repeat("x", number(2))})
	case "datagrams":
		g.print("datagrams", g.client.UsesDatagrams(), g.client.DroppedDatagrams())
	case "input":
		g.print("input", g.client.LastInput())
	case "clock":
		g.print("clock", g.client.ServerTime().UnixMilli())
	case "state":
		if g.client.Reconnecting() {
			g.print("state reconnecting")
		} else {
			g.print("state connected")
		}
	case "connect":
		g.connect(number(1), words[2], words[3])
	case "note":
		if g.version == 2 {
			unsent = Send(g.client, v2.Note{Text: textAt(1), Mood: 7})
		} else {
			unsent = Send(g.client, v1.Note{Text: textAt(1)})
		}
	case "burst":
		for range number(1) {
			unsent = cmp.Or(unsent, Send(g.client, v1.Note{Text: textAt(2)}))
		}
	case "wave":
		unsent = Send(g.client, v2.Wave{})
	case "echo", "shout":
		ctx, cancel := context.WithTimeout(context.Background(), time.Duration(number(3))*time.Millisecond)
		g.cancels[words[1]] = cancel
		g.calls.Go(func() {
			defer cancel()
			if reply, err := g.call(ctx, words[0], textAt(2)); err != nil {
				g.print("failed", words[1], describe(err))
			} else {
				g.print("reply", words[1], text(reply))
			}
		})
	case "cancel":
		g.cancels[words[1]]()
	case "flood":
		g.floods = true
	case "stall":
		time.Sleep(time.Duration(number(1)) * time.Millisecond)
		g.print("resumed")
	case "stats":
		g.print("stats", g.client.RTT().Microseconds(), g.client.Skipped())
	case "close":
		g.client.Close()
	}
	if unsent != nil {
		g.print("unsent", strings.Fields(describe(unsent))[0])
	}
}

func (g *goRunner) connect(version int, url, pin string) {
	g.version, g.client = version, NewClient(versions[version])
	g.client.Credentials = []byte(g.credentials)
	g.client.Redial = func(context.Context) (net.Conn, error) { return g.dial(url, pin) }
	switch version { // version 3 is always refused
	case 1:
		On(g.client, func(note v1.Note) { g.print("note", text(note.Text), 0) })
	case 2:
		On(g.client, func(note v2.Note) { g.print("note", text(note.Text), note.Mood) })
		On(g.client, func(v2.Wave) { g.print("wave") })
		On(g.client, func(aim v2.Aim) { g.print("aim", aim.N) })
		OnSnapshot(g.client, g.printBoard)
	}
	conn, err := g.dial(url, pin)
	if err == nil {
		g.loop, err = g.client.Start(context.Background(), conn)
	}
	if err != nil {
		g.print("closed", describe(err))
		return
	}
	g.print("connected")
}

func (g *goRunner) call(ctx context.Context, name, text string) (string, error) {
	if name == "shout" {
		reply, err := Call(ctx, g.client, v2.Shout{Text: text})
		return reply.Text, err
	}
	if g.version == 2 {
		reply, err := Call(ctx, g.client, v2.Echo{Text: text})
		return reply.Text, err
	}
	reply, err := Call(ctx, g.client, v1.Echo{Text: text})
	return reply.Text, err
}

// describe returns the CAUSE and the TEXT of an error.
func describe(err error) string {
	var remote *RemoteError
	if errors.As(err, &remote) {
		for name, cause := range map[string]error{
			"kicked": ErrKicked, "idle": stream.ErrIdle, "shutdown": stream.ErrShutdown, "incompatible": message.ErrIncompatible,
			"bad-message": message.ErrMalformed, "internal": ErrInternal, "refused": Refusal(remote.Text),
			"no-handler": message.ErrUnrouted, "busy": ErrBusy, "expired": ErrExpired,
		} {
			if errors.Is(err, cause) {
				return line(name, text(remote.Text))
			}
		}
		return line("unknown", text(remote.Text))
	}
	switch {
	case errors.Is(err, ErrLost):
		return "lost s"
	case errors.Is(err, net.ErrClosed):
		return "closed s"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout s"
	case errors.Is(err, context.Canceled):
		return "cancelled s"
	case errors.Is(err, message.ErrTooLarge):
		return "too-large s"
	case isAboutBytes(err):
		return "bad-bytes s"
	}
	return strconv.Quote(err.Error())
}
