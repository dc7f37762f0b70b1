package main

import (
	"bufio"
	"io"
	"math/rand/v2"

	"github.com/gamewire/gamewire/internal/dev/peers/entity"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const (
	wholePath  = "path"
	ourStack   = "gamewire"
	bestStack  = "Scanner, map, benc, bufio.Writer"
	usualStack = "ReadFull, map, protobuf, bufio.Writer"

	gameClass                                         = 1
	moveFlag, chatFlag, castFlag, listFlag, replyFlag = 1, 2, 3, 4, 5
)

// A request is one message in the encodings of the three stacks.
type request struct {
	flag                 uint8
	ours, benc, protobuf []byte
}

func pathSuites() []suite {
	only := func(draw func(*rand.Rand) request) func() race {
		return func() race { return pathRace(30_000, draw) }
	}
	return []suite{{wholePath, "The whole path: chunked bytes, owned message, routing, decoded struct, encoded reply", []input{
		{"mixed", only(randomRequest)}, {"moves", only(randomMove)}, {"chat", only(randomChat)}, {"casts", only(randomCast)},
		{"lists of 20", func() race { return pathRace(3000, randomList) }},
	}, []ratio{versus(ourStack, bestStack), versus(ourStack, usualStack)}}}
}

func pathRace(count int, draw func(*rand.Rand) request) race {
	random := newRandom()
	var ours, benc, protobuf []byte
	for range count {
		r := draw(random)
		ours = must(message.Message{Class: gameClass, Flag: r.flag, Content: r.ours}.AppendBinary(ours))
		benc = must(message.Message{Class: gameClass, Flag: r.flag, Content: r.benc}.AppendBinary(benc))
		protobuf = must(message.Message{Class: gameClass, Flag: r.flag, Content: r.protobuf}.AppendBinary(protobuf))
	}
	out, buf := new(sink), make([]byte, 64<<10)
	reader, writer := bufio.NewReader(nil), bufio.NewWriterSize(out, 64<<10)
	return race{ops: count, contenders: []contender{
		timed(ourStack, func() int { return serve(&source{ours, 1460}, out) }),
		timed(bestStack, func() int { return serveBenc(newScanner(&source{benc, 1460}, buf, splitMessages), writer) }),
		timed(usualStack, func() int { reader.Reset(&source{protobuf, 1460}); return serveProtobuf(reader, writer) }),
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
	return request{listFlag, must(s.MarshalBinary()), bencSnapshot(nil, &s), must(protoSnapshot(&s).MarshalVT())}
}

func randomMove(random *rand.Rand) request {
	m := entity.Move{Seq: random.Uint32(), X: random.Float32(), Y: random.Float32(), Z: random.Float32(), Yaw: random.Float32(), Buttons: uint16(random.IntN(64))}
	return request{moveFlag, must(m.MarshalBinary()), bencMove(m), protoMove(m)}
}

func randomChat(random *rand.Rand) request {
	c := entity.Chat{Channel: uint8(random.IntN(8)), To: randomText(random, 4, 14), Text: randomText(random, 5, 80)}
	return request{chatFlag, must(c.MarshalBinary()), bencChat(c), protoChat(c)}
}

func randomCast(random *rand.Rand) request {
	c := entity.Cast{Seq: random.Uint32(), Spell: uint16(random.IntN(500))}
	for range 1 + random.IntN(8) {
		c.Targets = append(c.Targets, random.Uint32())
	}
	return request{castFlag, must(c.MarshalBinary()), bencCast(c), protoCast(c)}
}

// game is the logic that all three stacks share.
type game struct {
	move entity.Move
	chat entity.Chat
	cast entity.Cast
	list entity.Snapshot
	sum  int
}

func (g *game) onMove() entity.Reply {
	g.sum += int(g.move.Buttons)
	return entity.Reply{Seq: g.move.Seq, X: g.move.X, Y: g.move.Y, Z: g.move.Z}
}

func (g *game) onChat() entity.Reply {
	g.sum += len(g.chat.Text)
	return entity.Reply{Code: g.chat.Channel, Note: g.chat.To}
}

func (g *game) onCast() entity.Reply {
	g.sum += int(g.cast.Targets[len(g.cast.Targets)-1] % 1000)
	return entity.Reply{Seq: g.cast.Seq, Code: uint8(len(g.cast.Targets))}
}

func (g *game) onList(tick uint32, lastName string) entity.Reply {
	g.sum += len(lastName)
	return entity.Reply{Seq: tick}
}

type player struct {
	game
	out     *stream.Writer
	content []byte
}

func (p *player) reply(r entity.Reply) error {
	content, err := r.AppendBinary(p.content)
	if err != nil {
		return err
	}
	return p.out.BufferMessage(message.Message{Class: gameClass, Flag: replyFlag, Content: content})
}

func newRoutes() *message.Mux[*player] {
	mux := new(message.Mux[*player])
	mux.Handle(gameClass, moveFlag, func(p *player, m message.Message) error {
		check(p.move.UnmarshalBinary(m.Content))
		return p.reply(p.onMove())
	})
	mux.Handle(gameClass, chatFlag, func(p *player, m message.Message) error {
		check(p.chat.UnmarshalBinary(m.Content))
		return p.reply(p.onChat())
	})
	mux.Handle(gameClass, castFlag, func(p *player, m message.Message) error {
		check(p.cast.UnmarshalBinary(m.Content))
		return p.reply(p.onCast())
	})
	mux.Handle(gameClass, listFlag, func(p *player, m message.Message) error {
		check(p.list.UnmarshalBinary(m.Content))
		return p.reply(p.onList(p.list.Tick, p.list.Entities[len(p.list.Entities)-1].Name))
	})
	return mux
}

var routes = newRoutes()

func serve(src io.Reader, dst io.Writer) int {
	p, r := &player{out: stream.NewWriter(dst), content: make([]byte, 0, 256)}, stream.NewReader(src)
	for {
		m, err := r.ReadMessage()
		if err != nil {
			check(p.out.Flush())
			return p.sum
		}
		check(routes.Dispatch(p, m))
	}
}
