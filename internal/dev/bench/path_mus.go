package main

import (
	"github.com/mus-format/mus-go/ord"
	"github.com/mus-format/mus-go/unsafe"
	"github.com/mus-format/mus-go/varint"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
	"github.com/gamewire/gamewire/message"
)

var musRoutes = assembledRoutes{
	routeKey(gameClass, moveFlag): musMove,
	routeKey(gameClass, chatFlag): musChat,
	routeKey(gameClass, castFlag): musCast,
	routeKey(gameClass, listFlag): musList,
}

func musReply(p *assembledPlayer, r *entity.Reply) error {
	b, n := p.replyRoom(unsafe.Uint32.Size(0)+unsafe.Byte.Size(0)+3*unsafe.Float32.Size(0)+ord.String.Size(r.Note)), 6
	n += unsafe.Uint32.Marshal(r.Seq, b[n:])
	n += unsafe.Byte.Marshal(r.Code, b[n:])
	n += unsafe.Float32.Marshal(r.X, b[n:])
	n += unsafe.Float32.Marshal(r.Y, b[n:])
	n += unsafe.Float32.Marshal(r.Z, b[n:])
	ord.String.Marshal(r.Note, b[n:])
	_, err := p.out.Write(b)
	return err
}

func musMove(p *assembledPlayer, b []byte) (err error) {
	var m entity.Move
	var n, used int
	m.Seq, used, err = unsafe.Uint32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	m.X, used, err = unsafe.Float32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	m.Y, used, err = unsafe.Float32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	m.Z, used, err = unsafe.Float32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	m.Yaw, used, err = unsafe.Float32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	m.Buttons, _, err = unsafe.Uint16.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	var r entity.Reply
	p.onMove(&m, &r)
	return musReply(p, &r)
}

func musChat(p *assembledPlayer, b []byte) (err error) {
	var c entity.Chat
	var n, used int
	c.Channel, used, err = unsafe.Byte.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	c.To, used, err = ord.String.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	c.Text, _, err = ord.String.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	var r entity.Reply
	p.onChat(&c, &r)
	return musReply(p, &r)
}

func musCast(p *assembledPlayer, b []byte) (err error) {
	var c entity.Cast
	var n, used int
	var count uint
	c.Seq, used, err = unsafe.Uint32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	c.Spell, used, err = unsafe.Uint16.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	count, used, err = varint.Uint.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	if count > uint(len(b)/4) {
		return message.ErrTruncated
	}
	c.Targets = make([]uint32, count)
	for i := range c.Targets {
		c.Targets[i], used, err = unsafe.Uint32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
	}
	var r entity.Reply
	p.onCast(&c, &r)
	return musReply(p, &r)
}

func musList(p *assembledPlayer, b []byte) (err error) {
	var l entity.List
	var n, used int
	var count uint
	l.Tick, used, err = unsafe.Uint32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	count, used, err = varint.Uint.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	if count > uint(len(b)/minEntitySize) {
		return message.ErrTruncated
	}
	l.Entities = make([]entity.Entity, count)
	for i := range l.Entities {
		e := &l.Entities[i]
		e.ID, used, err = unsafe.Uint32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Kind, used, err = unsafe.Byte.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.X, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Y, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Z, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Yaw, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Health, used, err = unsafe.Int16.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Alive, used, err = unsafe.Bool.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Name, used, err = ord.String.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
	}
	var r entity.Reply
	p.onList(&l, &r)
	return musReply(p, &r)
}
