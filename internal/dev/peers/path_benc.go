package main

import (
	"bufio"
	"bytes"

	bstd "github.com/deneonet/benc/std"

	"github.com/gamewire/gamewire/internal/dev/peers/entity"
	"github.com/gamewire/gamewire/message"
)

type bencPlayer struct {
	game
	out *bufio.Writer
	buf []byte
}

var bencRoutes = map[uint32]func(*bencPlayer, []byte) error{
	routeKey(gameClass, moveFlag): (*bencPlayer).handleMove,
	routeKey(gameClass, chatFlag): (*bencPlayer).handleChat,
	routeKey(gameClass, castFlag): (*bencPlayer).handleCast,
	routeKey(gameClass, listFlag): (*bencPlayer).handleList,
}

func serveBenc(s *bufio.Scanner, w *bufio.Writer) int {
	p := &bencPlayer{out: w, buf: make([]byte, 256)}
	for s.Scan() {
		b := s.Bytes()
		check(bencRoutes[routeKey(b[0], b[1])](p, bytes.Clone(b[6:])))
	}
	check(w.Flush())
	return p.sum
}

// reply encodes behind the header, so that one Write takes both.
func (p *bencPlayer) reply(r entity.Reply) error {
	size := bstd.SizeUint32() + bstd.SizeByte() + 3*bstd.SizeFloat32() + bstd.SizeString(r.Note)
	b := resized(p.buf, 6+size)
	appendHeader(b[:0], gameClass, replyFlag, size)
	n := bstd.MarshalUint32(6, b, r.Seq)
	n = bstd.MarshalByte(n, b, r.Code)
	n = bstd.MarshalFloat32(n, b, r.X)
	n = bstd.MarshalFloat32(n, b, r.Y)
	n = bstd.MarshalFloat32(n, b, r.Z)
	bstd.MarshalString(n, b, r.Note)
	_, err := p.out.Write(b)
	return err
}

func (p *bencPlayer) handleMove(b []byte) (err error) {
	n, m := 0, &p.move
	if n, m.Seq, err = bstd.UnmarshalUint32(n, b); err != nil {
		return err
	}
	if n, m.X, err = bstd.UnmarshalFloat32(n, b); err != nil {
		return err
	}
	if n, m.Y, err = bstd.UnmarshalFloat32(n, b); err != nil {
		return err
	}
	if n, m.Z, err = bstd.UnmarshalFloat32(n, b); err != nil {
		return err
	}
	if n, m.Yaw, err = bstd.UnmarshalFloat32(n, b); err != nil {
		return err
	}
	if _, m.Buttons, err = bstd.UnmarshalUint16(n, b); err != nil {
		return err
	}
	return p.reply(p.onMove())
}

func (p *bencPlayer) handleChat(b []byte) (err error) {
	n, c := 0, &p.chat
	if n, c.Channel, err = bstd.UnmarshalByte(n, b); err != nil {
		return err
	}
	if n, c.To, err = bstd.UnmarshalString(n, b); err != nil {
		return err
	}
	if _, c.Text, err = bstd.UnmarshalString(n, b); err != nil {
		return err
	}
	return p.reply(p.onChat())
}

func (p *bencPlayer) handleCast(b []byte) (err error) {
	n, c := 0, &p.cast
	var count uint
	if n, c.Seq, err = bstd.UnmarshalUint32(n, b); err != nil {
		return err
	}
	if n, c.Spell, err = bstd.UnmarshalUint16(n, b); err != nil {
		return err
	}
	if n, count, err = bstd.UnmarshalUint(n, b); err != nil {
		return err
	}
	if count > uint(len(b)/4) {
		return message.ErrTruncated
	}
	c.Targets = resized(c.Targets, int(count))
	for i := range c.Targets {
		if n, c.Targets[i], err = bstd.UnmarshalUint32(n, b); err != nil {
			return err
		}
	}
	return p.reply(p.onCast())
}

func (p *bencPlayer) handleList(b []byte) error {
	if err := unbencSnapshot(b, &p.list); err != nil {
		return err
	}
	return p.reply(p.onList(p.list.Tick, p.list.Entities[len(p.list.Entities)-1].Name))
}

func bencMove(m entity.Move) []byte {
	b := make([]byte, 64)
	n := bstd.MarshalUint32(0, b, m.Seq)
	for _, f := range []float32{m.X, m.Y, m.Z, m.Yaw} {
		n = bstd.MarshalFloat32(n, b, f)
	}
	return b[:bstd.MarshalUint16(n, b, m.Buttons)]
}

func bencChat(c entity.Chat) []byte {
	b := make([]byte, 256)
	return b[:bstd.MarshalString(bstd.MarshalString(bstd.MarshalByte(0, b, c.Channel), b, c.To), b, c.Text)]
}

func bencCast(c entity.Cast) []byte {
	b := make([]byte, 64)
	n := bstd.MarshalUint(bstd.MarshalUint16(bstd.MarshalUint32(0, b, c.Seq), b, c.Spell), b, uint(len(c.Targets)))
	for _, target := range c.Targets {
		n = bstd.MarshalUint32(n, b, target)
	}
	return b[:n]
}
