package main

import (
	"bufio"
	"io"

	"google.golang.org/protobuf/proto"

	"github.com/gamewire/gamewire/internal/dev/peers/entity"
	"github.com/gamewire/gamewire/internal/dev/peers/pb"
)

// protoPlayer reuses its messages and its buffer, which most servers do not.
type protoPlayer struct {
	game
	out *bufio.Writer
	buf []byte

	pbMove  pb.Move
	pbChat  pb.Chat
	pbCast  pb.Cast
	pbList  pb.Snapshot
	pbReply pb.Reply
}

var protoRoutes = map[uint32]func(*protoPlayer, []byte) error{
	routeKey(gameClass, moveFlag): func(p *protoPlayer, b []byte) error {
		m := &p.pbMove
		check(proto.Unmarshal(b, m))
		p.move = entity.Move{Seq: m.Seq, X: m.X, Y: m.Y, Z: m.Z, Yaw: m.Yaw, Buttons: uint16(m.Buttons)}
		return p.reply(p.onMove())
	},
	routeKey(gameClass, chatFlag): func(p *protoPlayer, b []byte) error {
		c := &p.pbChat
		check(proto.Unmarshal(b, c))
		p.chat = entity.Chat{Channel: uint8(c.Channel), To: c.To, Text: c.Text}
		return p.reply(p.onChat())
	},
	routeKey(gameClass, castFlag): func(p *protoPlayer, b []byte) error {
		c := &p.pbCast
		check(proto.Unmarshal(b, c))
		p.cast = entity.Cast{Seq: c.Seq, Spell: uint16(c.Spell), Targets: c.Targets}
		return p.reply(p.onCast())
	},
	routeKey(gameClass, listFlag): func(p *protoPlayer, b []byte) error {
		s := &p.pbList
		check(proto.Unmarshal(b, s))
		return p.reply(p.onList(s.Tick, s.Entities[len(s.Entities)-1].Name))
	},
}

func serveProtobuf(r *bufio.Reader, w *bufio.Writer) int {
	p, header := &protoPlayer{out: w, buf: make([]byte, 256)}, make([]byte, 6)
	for {
		if _, err := io.ReadFull(r, header); err != nil {
			check(w.Flush())
			return p.sum
		}
		content := make([]byte, must(contentSize(header)))
		must(io.ReadFull(r, content))
		check(protoRoutes[routeKey(header[0], header[1])](p, content))
	}
}

func (p *protoPlayer) reply(r entity.Reply) error {
	m := &p.pbReply
	m.Seq, m.Code, m.X, m.Y, m.Z, m.Note = r.Seq, uint32(r.Code), r.X, r.Y, r.Z, r.Note
	b := must(proto.MarshalOptions{}.MarshalAppend(p.buf[:6], m))
	appendHeader(b[:0], gameClass, replyFlag, len(b)-6)
	_, err := p.out.Write(b)
	return err
}

func protoMove(m entity.Move) []byte {
	return must(proto.Marshal(&pb.Move{Seq: m.Seq, X: m.X, Y: m.Y, Z: m.Z, Yaw: m.Yaw, Buttons: uint32(m.Buttons)}))
}

func protoChat(c entity.Chat) []byte {
	return must(proto.Marshal(&pb.Chat{Channel: uint32(c.Channel), To: c.To, Text: c.Text}))
}

func protoCast(c entity.Cast) []byte {
	return must(proto.Marshal(&pb.Cast{Seq: c.Seq, Spell: uint32(c.Spell), Targets: c.Targets}))
}
