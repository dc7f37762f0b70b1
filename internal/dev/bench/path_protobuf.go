package main

import (
	"google.golang.org/protobuf/proto"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
	"github.com/gamewire/gamewire/internal/dev/bench/pb"
)

// protoMessages are reused, which most servers do not do. Unmarshal gives their strings
// and lists new memory each time, so the game may keep those.
type protoMessages struct {
	move  pb.Move
	chat  pb.Chat
	cast  pb.Cast
	list  pb.Snapshot
	reply pb.Reply
}

var protoRoutes = assembledRoutes{
	routeKey(gameClass, moveFlag): func(p *assembledPlayer, b []byte) error {
		m, r := &p.proto.move, new(entity.Reply)
		check(proto.Unmarshal(b, m))
		p.onMove(&entity.Move{Seq: m.Seq, X: m.X, Y: m.Y, Z: m.Z, Yaw: m.Yaw, Buttons: uint16(m.Buttons)}, r)
		return protoReply(p, r)
	},
	routeKey(gameClass, chatFlag): func(p *assembledPlayer, b []byte) error {
		c, r := &p.proto.chat, new(entity.Reply)
		check(proto.Unmarshal(b, c))
		p.onChat(&entity.Chat{Channel: uint8(c.Channel), To: c.To, Text: c.Text}, r)
		return protoReply(p, r)
	},
	routeKey(gameClass, castFlag): func(p *assembledPlayer, b []byte) error {
		c, r := &p.proto.cast, new(entity.Reply)
		check(proto.Unmarshal(b, c))
		p.onCast(&entity.Cast{Seq: c.Seq, Spell: uint16(c.Spell), Targets: c.Targets}, r)
		return protoReply(p, r)
	},
	routeKey(gameClass, listFlag): func(p *assembledPlayer, b []byte) error {
		// A game on protobuf would use its entities as they are, so they are not converted.
		l := &p.proto.list
		check(proto.Unmarshal(b, l))
		p.sum += len(l.Entities[len(l.Entities)-1].Name)
		return protoReply(p, &entity.Reply{Seq: l.Tick})
	},
}

func protoReply(p *assembledPlayer, r *entity.Reply) error {
	const maxReply = 64
	m := &p.proto.reply
	m.Seq, m.Code, m.X, m.Y, m.Z, m.Note = r.Seq, uint32(r.Code), r.X, r.Y, r.Z, r.Note
	b := must(proto.MarshalOptions{}.MarshalAppend(p.replyRoom(maxReply)[:6], m))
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
