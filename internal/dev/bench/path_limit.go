package main

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
)

// serveAtTheLimit does only what no library could avoid: it copies the bytes in and out,
// branches on each message's kind, and allocates what the game keeps. It trusts its input,
// knows that every count takes one byte, and has the handlers inlined in its loop.
func serveAtTheLimit(src io.Reader, dst io.Writer, in, out []byte) int {
	const maxReply = 64
	g, held, written := new(game), 0, 0
	for {
		n, err := src.Read(in[held:])
		if err != nil {
			must(dst.Write(out[:written]))
			return g.sum
		}
		rest := in[:held+n]
		for len(rest) >= 6 && len(rest) >= 6+int(uint32At(rest, 2)) {
			flag, b := rest[1], rest[6:6+uint32At(rest, 2)]
			rest = rest[6+len(b):]

			var r entity.Reply
			switch flag {
			case moveFlag:
				b := b[:22]
				var m entity.Move
				m.Seq, m.Buttons = uint32At(b, 0), binary.LittleEndian.Uint16(b[20:])
				m.X, m.Y, m.Z, m.Yaw = floatAt(b, 4), floatAt(b, 8), floatAt(b, 12), floatAt(b, 16)
				g.onMove(&m, &r)
			case chatFlag:
				text := string(b[2:])
				g.onChat(&entity.Chat{Channel: b[0], To: text[:b[1]], Text: text[b[1]+1:]}, &r)
			case castFlag:
				targets := make([]uint32, b[6])
				for i := range targets {
					targets[i] = uint32At(b, 7+4*i)
				}
				g.onCast(&entity.Cast{Seq: uint32At(b, 0), Spell: binary.LittleEndian.Uint16(b[4:]), Targets: targets}, &r)
			default:
				g.onList(&entity.List{Tick: uint32At(b, 0), Entities: trustedEntities(b[5:], int(b[4]))}, &r)
			}

			if len(out)-written < maxReply {
				must(dst.Write(out[:written]))
				written = 0
			}
			reply := out[written : written+maxReply]
			reply[0], reply[1], reply[10], reply[23] = gameClass, replyFlag, r.Code, byte(len(r.Note))
			binary.LittleEndian.PutUint32(reply[2:], uint32(18+len(r.Note)))
			binary.LittleEndian.PutUint32(reply[6:], r.Seq)
			binary.LittleEndian.PutUint32(reply[11:], math.Float32bits(r.X))
			binary.LittleEndian.PutUint32(reply[15:], math.Float32bits(r.Y))
			binary.LittleEndian.PutUint32(reply[19:], math.Float32bits(r.Z))
			written += 24
			if r.Note != "" {
				written += copy(reply[24:], r.Note)
			}
		}
		held = copy(in, rest)
	}
}

// trustedEntities decodes a list in two allocations, the second for all the names.
func trustedEntities(b []byte, count int) []entity.Entity {
	entities, names, at := make([]entity.Entity, count), string(b), 0
	for i := range entities {
		e, fixed := &entities[i], b[at:at+minEntitySize]
		e.ID, e.Kind = uint32At(fixed, 0), fixed[4]
		e.X, e.Y, e.Z, e.Yaw = floatAt(fixed, 5), floatAt(fixed, 9), floatAt(fixed, 13), floatAt(fixed, 17)
		e.Health, e.Alive = int16(binary.LittleEndian.Uint16(fixed[21:])), fixed[23] != 0
		e.Name = names[at+minEntitySize:][:fixed[24]]
		at += minEntitySize + len(e.Name)
	}
	return entities
}

func uint32At(b []byte, at int) uint32 { return binary.LittleEndian.Uint32(b[at:]) }

func floatAt(b []byte, at int) float32 { return math.Float32frombits(uint32At(b, at)) }
