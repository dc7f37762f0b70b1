package peer

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// script is what every client must do. script_test.go explains its words.
var script = []scriptCase{
	{name: "messages keep their order both ways", run: func(s *scene) {
		c := s.connect(1, 1)
		texts := []string{"", "勇者", strings.Repeat("x", 60_000)}
		for i := range 100 {
			texts = append(texts, fmt.Sprint(i))
		}
		for _, t := range texts {
			s.do("note", text(t))
			wiretest.NoError(s, Send(c, v1.Note{Text: t}))
		}
		for _, t := range texts {
			wiretest.Equal(s, t, receive(s.T, s.notes).Text)
			s.expect(line("note", text(t), 0))
		}
	}},
	{name: "closing delivers what was sent", run: func(s *scene) {
		s.connect(1, 1)
		call := s.hold("a", 30_000)
		s.do("note", text("last"))
		s.do("close")
		s.expect("closed closed s", "failed a closed s")
		wiretest.Equal(s, "last", receive(s.T, s.notes).Text)
		s.left(io.EOF)
		receive(s.T, call.ctx.Done())
	}},
	{name: "closing delivers what the server takes long to read", run: func(s *scene) {
		s.config.ReadRate = 0 // the default, at which this takes 13 seconds
		// A Ping that finds the socket closed causes a reset, which loses what is still unread.
		s.pingInterval = 250 * time.Millisecond
		s.connect(1, 1)
		s.do("burst", 100_000, text(strings.Repeat("x", 28)))
		s.do("close")
		s.expect("closed closed s")
		cause := receive(s.T, s.leaves)
		wiretest.Equal(s, 100_000, s.noted.Load())
		wiretest.ErrorIs(s, cause, io.EOF)
	}},
	{name: "both sides learn the round-trip time", run: func(s *scene) {
		c := s.connect(1, 1)
		s.works() // the first Pong has arrived by the end of this call
		s.works() // and the second Ping by the end of this one
		if micros, _ := s.stats(); micros <= 0 || c.RTT() <= 0 {
			s.Fatalf("the client has %d µs, and the server %v", micros, c.RTT())
		}
	}},
	{name: "a newer client", run: func(s *scene) {
		s.config.MaxReadSize = 32 // which the fingerprint is exempt from
		c := s.connect(1, 2)
		s.do("wave")
		s.do("note", text("hi"))
		wiretest.Equal(s, v2.Note{Text: "hi"}, receive(s.T, s.notes))
		wiretest.Equal(s, 1, c.Skipped())
		s.do("shout", "a", text("hi"), 30_000)
		s.expect("failed a no-handler s")
		s.works()
	}},
	{name: "a newer server", run: func(s *scene) {
		c := s.connect(2, 1)
		wiretest.NoError(s, Send(c, v2.Wave{}))
		wiretest.NoError(s, Send(c, v2.Score{}))
		wiretest.NoError(s, Send(c, v2.Note{Text: "hi", Mood: 9}))
		s.expect(line("note", text("hi"), 0))
		_, skipped := s.stats()
		wiretest.Equal(s, 2, skipped)
		s.do("note", text("ho"))
		wiretest.Equal(s, v2.Note{Text: "ho"}, receive(s.T, s.notes))
	}},
	{name: "a value past the client's limit costs only its message", run: func(s *scene) {
		c := s.connect(2, 1)
		s.inject(c, 1, 1, overlongNote)
		wiretest.NoError(s, Send(c, v2.Note{Text: "hi"}))
		s.expect(line("note", text("hi"), 0))
		_, skipped := s.stats()
		wiretest.Equal(s, 1, skipped)
	}},
	{name: "both sides newer", run: func(s *scene) {
		c := s.connect(2, 2)
		wiretest.NoError(s, Send(c, v2.Wave{}))
		wiretest.NoError(s, Send(c, v2.Note{Text: "hi", Mood: 9}))
		s.expect("wave", line("note", text("hi"), 9))
		s.do("note", text("ho"))
		wiretest.Equal(s, v2.Note{Text: "ho", Mood: 7}, receive(s.T, s.notes))
	}},
	{name: "a client that has broken the protocol", run: func(s *scene) { s.refused(1, 3) }},
	{name: "a server that has broken the protocol", run: func(s *scene) { s.refused(3, 2) }},
	{name: "newer control messages", run: func(s *scene) {
		c := s.connect(1, 1)
		s.inject(c, control.Class, 200, "anything")
		s.inject(c, control.Class, control.Ping, "\x01\x00\x00\x00\x01\x00\x00\x00more")
		s.inject(c, control.Class, control.Reply, "\xff\xff\xff\x7f") // to no call
		s.works()
		_, skipped := s.stats()
		wiretest.Equal(s, 1, skipped)
		s.inject(c, control.Class, control.Goodbye, "\xc8\x05movedmore")
		s.expect(line("closed unknown", text("moved")))
	}},
	{name: "calls are answered in any order", run: func(s *scene) {
		s.connect(1, 1)
		a, b := s.hold("a", 30_000), s.hold("b", 30_000)
		b.send("second")
		s.expect(line("reply b", text("second")))
		a.send("first")
		s.expect(line("reply a", text("first")))
		var replies []string
		for i := range 200 {
			s.do("echo", i, text(fmt.Sprint(i)), 30_000)
			replies = append(replies, line("reply", i, text(fmt.Sprint(i))))
		}
		s.expect(replies...)
	}},
	{name: "calls fail without leaking", run: func(s *scene) {
		s.connect(1, 1)
		s.do("echo a", text("refuse"), 30_000)
		s.expect(line("failed a refused", text("no gold\n<勇者>")))
		s.do("echo b", text("fail"), 30_000)
		s.expect("failed b internal s")
		s.works()
		s.do("echo c", text("panic"), 30_000)
		s.expect("failed c internal s", "closed internal s")
		s.left(ErrInternal)
	}},
	{name: "a call times out", run: func(s *scene) {
		s.connect(1, 1)
		call := s.hold("a", 200)
		s.expect("failed a timeout s")
		receive(s.T, call.ctx.Done())
		call.send("late")
		s.works()
	}},
	{name: "a cancelled call keeps its place until it is answered", run: func(s *scene) {
		s.connect(1, 1)
		call := s.hold("a", 30_000)
		s.hold("b", 30_000)
		s.hold("c", 30_000)
		s.do("cancel a")
		s.expect("failed a cancelled s")
		receive(s.T, call.ctx.Done())
		s.do("echo d", text("one too many"), 30_000)
		s.expect("failed d busy s")
		call.send("late")
		s.works()
	}},
	{name: "what is too large is refused by the client", run: func(s *scene) {
		s.config.MaxReadSize = 100
		s.connect(1, 1)
		s.do("note", text(strings.Repeat("x", 100)))
		s.expect("unsent too-large")
		s.do("echo a", text(strings.Repeat("x", 94)), 30_000)
		s.expect("failed a too-large s")
		s.do("echo b", text(strings.Repeat("x", 93)), 30_000)
		s.expect(line("reply b", text(strings.Repeat("x", 93))))
	}},
	{name: "a client reads as much as the server may send", run: func(s *scene) {
		s.config.MaxSendSize = len(muchText) + 8 // a Reply also has an ID, and the text a count
		s.connect(1, 1)
		s.do("echo a", text("much"), 30_000)
		s.expect(line("reply a", text(muchText)))
		s.works()
	}},
	{name: "a bad reply fails only its call", run: func(s *scene) {
		c := s.connect(1, 1)
		s.hold("a", 30_000)
		c.mu.Lock()
		for id := range c.unanswered {
			c.sendControl(control.Message{Flag: control.Reply, ID: id, Content: []byte{5}})
		}
		c.mu.Unlock()
		s.expect("failed a bad-bytes s")
		s.works()
	}},
	{name: "a bad message ends the connection", run: func(s *scene) {
		s.inject(s.connect(1, 1), 1, 1, "\x05")
		s.expect("closed bad-bytes s")
	}},
	{name: "a bad control message ends the connection", run: func(s *scene) {
		s.inject(s.connect(1, 1), control.Class, control.Ping, "\x05")
		s.expect("closed bad-bytes s")
	}},
	{name: "a kick comes after earlier messages", run: func(s *scene) {
		c := s.connect(1, 1)
		s.hold("a", 30_000)
		wiretest.NoError(s, Send(c, v1.Note{Text: "before"}))
		c.Kick("bye, 勇者")
		s.expect(line("note", text("before"), 0), line("failed a kicked", text("bye, 勇者")), line("closed kicked", text("bye, 勇者")))
		s.left(ErrKicked)
		s.do("note", text("after"))
		s.expect("unsent kicked")
		s.do("echo b", text("after"), 30_000)
		s.expect(line("failed b kicked", text("bye, 勇者")))
	}},
	{name: "a kick in mid-send", run: func(s *scene) {
		s.flooded().Kick("too fast")
		s.expect(line("closed kicked", text("too fast")))
	}},
	{name: "a shutdown in mid-send", run: func(s *scene) {
		s.flooded()
		s.hold("a", 30_000)
		s.shutDown()
		s.expect("failed a shutdown s", "closed shutdown s")
		s.left(stream.ErrShutdown)
	}},
	{name: "a server that crashes", run: func(s *scene) {
		c := s.connect(1, 1)
		s.hold("a", 30_000)
		c.conn.Abort()
		s.expect("failed a lost s", "closed lost s")
	}},
	{name: "a quiet player stays", faulty: true, run: func(s *scene) {
		s.connect(1, 1)
		time.Sleep(2 * shortIdle)
		s.works()
	}},
	{name: "a stall is not the server's silence", faulty: true, run: func(s *scene) {
		s.connect(1, 1)
		s.do("stall", (2 * shortIdle).Milliseconds())
		if slices.Contains(s.traits, "threaded") {
			s.expect("resumed")
			s.works()
		} else {
			s.expect("resumed", "closed idle s")
		}
	}},
	{name: "an idle timeout in mid-send", faulty: true, run: func(s *scene) {
		s.flooded()
		s.faults.deaf.Store(true)
		s.expect("closed idle s")
		s.left(stream.ErrIdle)
	}},
	{name: "a server that vanishes", faulty: true, run: func(s *scene) {
		s.connect(1, 1)
		s.hold("a", 30_000)
		s.faults.mute.Store(true)
		s.expect("failed a lost s", "closed lost s")
	}},
}

// refused checks that neither side accepts the other, and that no player joins.
func (s *scene) refused(server, client int) {
	s.serve(server)
	s.do("connect", client, s.url, s.pin)
	s.expect(line("closed incompatible", text("the two sides declare Score differently")))
	wiretest.Equal(s, 0, len(s.joins))
}

// flooded connects a client, and returns when it is sending all the time.
func (s *scene) flooded() *Conn {
	c := s.connect(1, 1)
	s.do("flood")
	for range 50 {
		receive(s.T, s.notes)
	}
	return c
}

// inject sends bytes that this version of the server never would.
func (s *scene) inject(c *Conn, class, flag uint8, content string) {
	wiretest.NoError(s, c.conn.Send(message.Message{Class: class, Flag: flag, Content: []byte(content)}))
}
