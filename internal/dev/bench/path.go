package main

import (
	"bufio"
	"io"
	"math/rand/v2"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const (
	ourStack   = "gamewire"
	bencStack  = "bufio, a map and benc"
	musStack   = "bufio, a map and mus-go"
	usualStack = "bufio, a map and protobuf"
	pathLimit  = "limit: one loop, no checks"

	gameClass                                         = 1
	moveFlag, chatFlag, castFlag, listFlag, replyFlag = 1, 2, 3, 4, 5
)

// Every stack here decodes from a borrowed view of its read buffer, gives the game a new
// value that it may keep, and encodes the reply straight into its write buffer.

// A request is one message in each encoding. benc and mus-go write the same bytes as
// wiregen for these types, so those three share one.
type request struct {
	flag            uint8
	plain, protobuf []byte
}

func pathSuites() []suite {
	only := func(draw func(*rand.Rand) request) func() race {
		return func() race { return pathRace(30_000, draw) }
	}
	return []suite{{"path", "The whole path: chunked bytes, routing, a decoded value to keep, an encoded reply", []input{
		{"mixed", only(randomRequest)}, {"moves", only(randomMove)}, {"chat", only(randomChat)}, {"casts", only(randomCast)},
		{"lists of 20", func() race { return pathRace(3000, randomList) }},
	}, []ratio{versus(ourStack, bencStack, musStack), versus(ourStack, usualStack), versus(pathLimit, bencStack, musStack)}}}
}

func pathRace(count int, draw func(*rand.Rand) request) race {
	random := newRandom()
	var plain, protobuf []byte
	for range count {
		r := draw(random)
		plain = must(message.Message{Class: gameClass, Flag: r.flag, Content: r.plain}.AppendBinary(plain))
		protobuf = must(message.Message{Class: gameClass, Flag: r.flag, Content: r.protobuf}.AppendBinary(protobuf))
	}
	out, readBuf, writeBuf := new(sink), make([]byte, 64<<10), make([]byte, 16<<10)
	assembled := func(name string, input []byte, routes assembledRoutes, writeLen int) contender {
		w := bufio.NewWriterSize(out, writeLen)
		return timed(name, func() int { return serveAssembled(newScanner(&source{input, 1460}, readBuf, splitMessages), w, routes) })
	}
	return race{ops: count, contenders: []contender{
		timed(ourStack, func() int { return serve(&source{plain, 1460}, out) }),
		assembled(bencStack, plain, bencRoutes, 16<<10), assembled(bencStack, plain, bencRoutes, 64<<10),
		assembled(musStack, plain, musRoutes, 16<<10), assembled(musStack, plain, musRoutes, 64<<10),
		assembled(usualStack, protobuf, protoRoutes, 64<<10),
		timed(pathLimit, func() int { return serveAtTheLimit(&source{plain, 1460}, out, readBuf, writeBuf) }),
	}}
}

// randomRequest draws seven moves to two casts and one line of chat.
func randomRequest(random *rand.Rand) request {
	switch pick := random.IntN(10); {
	case pick < 7:
		return randomMove(random)
	case pick < 9:
		return randomCast(random)
	}
	return randomChat(random)
}

func randomList(random *rand.Rand) request {
	s := randomSnapshot(random, 20)
	return request{listFlag, must(s.MarshalBinary()), must(protoSnapshot(&s).MarshalVT())}
}

func randomMove(random *rand.Rand) request {
	m := entity.Move{Seq: random.Uint32(), X: random.Float32(), Y: random.Float32(), Z: random.Float32(), Yaw: random.Float32(), Buttons: uint16(random.IntN(64))}
	return request{moveFlag, must(m.MarshalBinary()), protoMove(m)}
}

func randomChat(random *rand.Rand) request {
	c := entity.Chat{Channel: uint8(random.IntN(8)), To: randomText(random, 4, 14), Text: randomText(random, 5, 80)}
	return request{chatFlag, must(c.MarshalBinary()), protoChat(c)}
}

func randomCast(random *rand.Rand) request {
	c := entity.Cast{Seq: random.Uint32(), Spell: uint16(random.IntN(500))}
	for range 1 + random.IntN(8) {
		c.Targets = append(c.Targets, random.Uint32())
	}
	return request{castFlag, must(c.MarshalBinary()), protoCast(c)}
}

// game is the logic that all the stacks share. It keeps the strings and lists that it is given.
type game struct {
	to, text string
	targets  []uint32
	entities []entity.Entity
	sum      int
}

func (g *game) onMove(m *entity.Move, r *entity.Reply) {
	g.sum += int(m.Buttons)
	r.Seq, r.X, r.Y, r.Z = m.Seq, m.X, m.Y, m.Z
}

func (g *game) onChat(c *entity.Chat, r *entity.Reply) {
	g.to, g.text = c.To, c.Text
	g.sum += len(c.Text)
	r.Code, r.Note = c.Channel, c.To
}

func (g *game) onCast(c *entity.Cast, r *entity.Reply) {
	g.targets = c.Targets
	g.sum += int(c.Targets[len(c.Targets)-1] % 1000)
	r.Seq, r.Code = c.Seq, uint8(len(c.Targets))
}

func (g *game) onList(l *entity.List, r *entity.Reply) {
	g.entities = l.Entities
	g.sum += len(l.Entities[len(l.Entities)-1].Name)
	r.Seq = l.Tick
}

type player struct {
	game
	out *stream.Writer
}

func newRoutes() *message.Mux[*player] {
	mux := new(message.Mux[*player])
	message.Handle(mux, func(p *player, m entity.Move) error {
		var r entity.Reply
		p.onMove(&m, &r)
		return stream.BufferValue(p.out, r)
	})
	message.Handle(mux, func(p *player, c entity.Chat) error {
		var r entity.Reply
		p.onChat(&c, &r)
		return stream.BufferValue(p.out, r)
	})
	message.Handle(mux, func(p *player, c entity.Cast) error {
		var r entity.Reply
		p.onCast(&c, &r)
		return stream.BufferValue(p.out, r)
	})
	message.Handle(mux, func(p *player, l entity.List) error {
		var r entity.Reply
		p.onList(&l, &r)
		return stream.BufferValue(p.out, r)
	})
	return mux
}

var routes = newRoutes()

func serve(src io.Reader, dst io.Writer) int {
	p := &player{out: stream.NewWriter(dst)}
	for m, err := range stream.NewReader(src).Views() {
		check(err)
		check(routes.Dispatch(p, m))
	}
	check(p.out.Flush())
	return p.sum
}

// An assembledPlayer is a player of a stack that is put together from other libraries.
type assembledPlayer struct {
	game
	out   *bufio.Writer
	proto protoMessages
}

type assembledRoutes map[uint32]func(*assembledPlayer, []byte) error

func serveAssembled(s *bufio.Scanner, w *bufio.Writer, routes assembledRoutes) int {
	p := &assembledPlayer{out: w}
	for s.Scan() {
		b := s.Bytes()
		check(routes[routeKey(b[0], b[1])](p, b[6:]))
	}
	check(w.Flush())
	return p.sum
}

// replyRoom returns a header and then size bytes to fill, within the write buffer.
func (p *assembledPlayer) replyRoom(size int) []byte {
	if p.out.Available() < 6+size {
		check(p.out.Flush())
	}
	return appendHeader(p.out.AvailableBuffer(), gameClass, replyFlag, size)[:6+size]
}
