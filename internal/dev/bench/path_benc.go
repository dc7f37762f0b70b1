package main

import (
	bstd "github.com/deneonet/benc/std"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
	"github.com/gamewire/gamewire/message"
)

var bencRoutes = assembledRoutes{
	routeKey(gameClass, moveFlag): bencMove,
	routeKey(gameClass, chatFlag): bencChat,
	routeKey(gameClass, castFlag): bencCast,
	routeKey(gameClass, listFlag): bencList,
}

func bencReply(p *assembledPlayer, r *entity.Reply) error {
	b := p.replyRoom(bstd.SizeUint32() + bstd.SizeByte() + 3*bstd.SizeFloat32() + bstd.SizeString(r.Note))
	n := bstd.MarshalUint32(6, b, r.Seq)
	n = bstd.MarshalByte(n, b, r.Code)
	n = bstd.MarshalFloat32(n, b, r.X)
	n = bstd.MarshalFloat32(n, b, r.Y)
	n = bstd.MarshalFloat32(n, b, r.Z)
	bstd.MarshalString(n, b, r.Note)
	_, err := p.out.Write(b)
	return err
}

func bencMove(p *assembledPlayer, b []byte) (err error) {
	var m entity.Move
	var n int
	n, m.Seq, err = bstd.UnmarshalUint32(n, b)
	if err != nil {
		return err
	}
	n, m.X, err = bstd.UnmarshalFloat32(n, b)
	if err != nil {
		return err
	}
	n, m.Y, err = bstd.UnmarshalFloat32(n, b)
	if err != nil {
		return err
	}
	n, m.Z, err = bstd.UnmarshalFloat32(n, b)
	if err != nil {
		return err
	}
	n, m.Yaw, err = bstd.UnmarshalFloat32(n, b)
	if err != nil {
		return err
	}
	_, m.Buttons, err = bstd.UnmarshalUint16(n, b)
	if err != nil {
		return err
	}
	var r entity.Reply
	p.onMove(&m, &r)
	return bencReply(p, &r)
}

func bencChat(p *assembledPlayer, b []byte) (err error) {
	var c entity.Chat
	var n int
	n, c.Channel, err = bstd.UnmarshalByte(n, b)
	if err != nil {
		return err
	}
	n, c.To, err = bstd.UnmarshalString(n, b)
	if err != nil {
		return err
	}
	_, c.Text, err = bstd.UnmarshalString(n, b)
	if err != nil {
		return err
	}
	var r entity.Reply
	p.onChat(&c, &r)
	return bencReply(p, &r)
}

func bencCast(p *assembledPlayer, b []byte) (err error) {
	var c entity.Cast
	var n int
	var count uint
	n, c.Seq, err = bstd.UnmarshalUint32(n, b)
	if err != nil {
		return err
	}
	n, c.Spell, err = bstd.UnmarshalUint16(n, b)
	if err != nil {
		return err
	}
	n, count, err = bstd.UnmarshalUint(n, b)
	if err != nil {
		return err
	}
	if count > uint(len(b)/4) {
		return message.ErrTruncated
	}
	c.Targets = make([]uint32, count)
	for i := range c.Targets {
		n, c.Targets[i], err = bstd.UnmarshalUint32(n, b)
		if err != nil {
			return err
		}
	}
	var r entity.Reply
	p.onCast(&c, &r)
	return bencReply(p, &r)
}

func bencList(p *assembledPlayer, b []byte) (err error) {
	var l entity.List
	if err := unbencSnapshot(b, (*entity.Snapshot)(&l)); err != nil {
		return err
	}
	var r entity.Reply
	p.onList(&l, &r)
	return bencReply(p, &r)
}
