package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
)

const help = "type to talk to everyone, or /msg WHO TEXT, /who, /quit; start with // to send a /"

// grace is for piped input, which does not wait as a person does: it lets the
// roster arrive before the first line, and the replies after the last.
const grace = 200 * time.Millisecond

var errQuit = errors.New("quit")

func join(ctx context.Context, addr, name string, cfg session.Config, in io.Reader, out screen) error {
	server, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return err
	}
	conn, err := net.DialUDP("udp", nil, server)
	if err != nil {
		return err
	}
	client, err := session.Join(ctx, conn, server, name, cfg)
	if err != nil {
		return fmt.Errorf("joining %s: %w", addr, err)
	}
	defer client.Close()
	out.printf("* you are %s; %s", label(client.Self()), help)

	// A read of standard input cannot be interrupted, so nothing waits for this.
	typing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		time.Sleep(grace)
		err := typist{client, out}.obey(in)
		time.Sleep(grace)
		stop(err)
	}()
	for {
		e, err := client.Receive(typing)
		if err != nil {
			return cmp.Or(context.Cause(typing), err)
		}
		out.show(e)
	}
}

// typist turns lines of input into frames.
type typist struct {
	client *session.Client
	out    screen
}

// obey returns errQuit, or the error that ended the input.
func (t typist) obey(in io.Reader) error {
	for lines := bufio.NewReader(in); ; {
		line, cut, err := lines.ReadLine()
		if err == io.EOF {
			return errQuit
		} else if err != nil {
			return fmt.Errorf("reading input: %w", err)
		}
		if cut {
			for cut {
				_, cut, _ = lines.ReadLine()
			}
			err = fmt.Errorf("the line is far over the limit of %d bytes", frame.MaxTextLen)
		} else {
			err = t.line(strings.TrimPrefix(string(line), "\ufeff"))
		}
		if err == errQuit {
			return err
		} else if err != nil {
			t.out.printf("* not sent: %v", err)
		}
	}
}

func (t typist) line(line string) error {
	switch command, rest := firstWord(line); {
	case command == "":
		return nil
	case command == "/quit":
		return errQuit
	case command == "/who":
		for _, p := range t.client.Players() {
			t.out.printf("* %s is here", label(p))
		}
		return nil
	case command == "/msg":
		return t.whisper(firstWord(rest))
	case strings.HasPrefix(command, "//"):
		return t.say(frame.Everyone, strings.Replace(line, "/", "", 1))
	case strings.HasPrefix(command, "/"):
		return fmt.Errorf("%s is no command; %s", command, help)
	default:
		return t.say(frame.Everyone, line)
	}
}

func firstWord(s string) (word, rest string) {
	if words := strings.Fields(s); len(words) > 0 {
		word = words[0]
	}
	_, rest, _ = strings.Cut(s, word)
	return word, strings.TrimSpace(rest)
}

func (t typist) say(to frame.ID, body string) error {
	if len(body) > frame.MaxTextLen {
		return fmt.Errorf("%d bytes are over the limit of %d", len(body), frame.MaxTextLen)
	}
	// The server drops text that comes faster than its session.Config.SendRate,
	// as a long paste would. This keeps to the default rate.
	time.Sleep(time.Duration(max(len(t.client.Players()), 16)) * time.Millisecond)
	return t.client.Send(frame.Text{From: t.client.Self().ID, To: to, Body: body})
}

func (t typist) whisper(who, body string) error {
	if body == "" {
		return errors.New("write /msg WHO TEXT")
	}
	var matches []session.Player
	for _, p := range t.client.Players() {
		if who == fmt.Sprintf("[%d]", p.ID) { // no name can shadow this form
			matches = []session.Player{p}
			break
		}
		if who == p.Name || who == fmt.Sprint(p.ID) {
			matches = append(matches, p)
		}
	}
	if len(matches) == 0 {
		return fmt.Errorf("%s is not here; try /who", who)
	}
	if len(matches) > 1 {
		return fmt.Errorf("%s could be %s or %s; give the ID in its brackets", who, label(matches[0]), label(matches[1]))
	}
	to, self := matches[0], t.client.Self()
	err := t.say(to.ID, body)
	if err == nil && to != self { // the server sends no copy back
		t.out.printf("(to %d) %s: %s", to.ID, label(self), body)
	}
	return err
}
