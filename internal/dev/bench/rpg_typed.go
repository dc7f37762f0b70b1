package main

import (
	"math/rand/v2"

	"github.com/gamewire/gamewire/internal/dev/bench/rpg"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// typedSuite shows what the typed calls cost. Both sides decode a new value in a
// Mux's handler, and send it back on a loopback connection.
func typedSuite() suite {
	return suite{"typed", "Routing, decoding and sending a declared message", []input{
		{"Input", func() race { return typedRace(drawValues(5000, rpg.RandomInput), echoInput) }},
		{"Snapshot of 20", func() race {
			return typedRace(drawValues(200, func(r *rand.Rand) rpg.Snapshot { return rpg.RandomSnapshot(r, 20) }), echoSnapshot)
		}},
	}, []ratio{versus("Handle and SendValue", "by hand")}}
}

// An echoer is a connection, with a buffer for the hand-written side to encode in.
type echoer struct {
	conn    *stream.Conn
	content []byte
}

func echoInput(e *echoer, m message.Message) (err error) {
	var v rpg.Input
	err = v.UnmarshalBinary(m.Content)
	if err != nil {
		return err
	}
	e.content, err = v.AppendBinary(e.content[:0])
	if err != nil {
		return err
	}
	return e.conn.Send(message.Message{Class: m.Class, Flag: m.Flag, Content: e.content})
}

func echoSnapshot(e *echoer, m message.Message) (err error) {
	var v rpg.Snapshot
	err = v.UnmarshalBinary(m.Content)
	if err != nil {
		return err
	}
	e.content, err = v.AppendBinary(e.content[:0])
	if err != nil {
		return err
	}
	return e.conn.Send(message.Message{Class: m.Class, Flag: m.Flag, Content: e.content})
}

func typedRace[M message.Declared](values []M, echoByHand message.Handler[*echoer]) race {
	route, size := values[0].WireRoute(), 0
	var messages []message.Message
	for _, v := range values {
		m := message.Message{Class: route.Class, Flag: route.Flag, Content: must(v.AppendBinary(nil))}
		messages, size = append(messages, m), size+len(must(m.MarshalBinary()))
	}
	var typed, byHand message.Mux[*echoer]
	message.Handle(&typed, func(e *echoer, v rpg.Input) error { return stream.SendValue(e.conn, v) })
	message.Handle(&typed, func(e *echoer, v rpg.Snapshot) error { return stream.SendValue(e.conn, v) })
	byHand.Handle(route.Class, route.Flag, echoByHand)

	sockets := newLoopback()
	conns, tick := sockets.audience(1, size)
	e := &echoer{conn: stream.NewConn(conns[0])}
	through := func(mux *message.Mux[*echoer]) func() int {
		return func() int {
			return tick(func() {
				for _, m := range messages {
					check(mux.Dispatch(e, m))
				}
			})
		}
	}
	return race{ops: len(messages), stop: sockets.close, contenders: []contender{
		timed("Handle and SendValue", through(&typed)), timed("by hand", through(&byHand)),
	}}
}
