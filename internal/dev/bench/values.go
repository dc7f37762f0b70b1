package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
	"github.com/gamewire/gamewire/internal/dev/bench/pb"
	"github.com/gamewire/gamewire/message"
)

func valueSuites() []suite {
	lists := func(contenders func([]entity.Snapshot) []contender) (columns []input) {
		for _, size := range []int{50, 1, 2000} {
			columns = append(columns, input{fmt.Sprint("list of ", size), func() race {
				snapshots := randomSnapshots(size)
				return race{ops: len(snapshots), contenders: contenders(snapshots)}
			}})
		}
		return columns
	}
	ratios := func(byHand string) []ratio {
		return []ratio{
			versus(byHand, "benc"), versus(byHand, "vtprotobuf", "msgp"),
			versus("wiregen", "benc"), versus("wiregen", "vtprotobuf", "msgp"),
		}
	}
	return []suite{
		{"values-encode", "Encoding a list of entities", lists(encodeContenders), ratios("message.Writer")},
		{"values-decode", "Decoding a list of entities", lists(decodeContenders), ratios("message.Reader")},
		countedSuite(),
		extensionSuite(),
	}
}

// randomSnapshots returns enough different lists that no branch predictor learns them.
func randomSnapshots(size int) []entity.Snapshot {
	random := newRandom()
	snapshots := make([]entity.Snapshot, 6000/size)
	for i := range snapshots {
		snapshots[i] = randomSnapshot(random, size)
	}
	return snapshots
}

func randomSnapshot(random *rand.Rand, size int) entity.Snapshot {
	s := entity.Snapshot{Tick: random.Uint32N(1 << 20)}
	for range size {
		s.Entities = append(s.Entities, entity.Entity{
			ID: random.Uint32(), Kind: uint8(random.IntN(40)),
			X: random.Float32(), Y: random.Float32(), Z: random.Float32(), Yaw: random.Float32(),
			Health: int16(random.IntN(1000)), Alive: random.IntN(10) > 0, Name: randomText(random, 4, 14),
		})
	}
	return s
}

func encodeContenders(snapshots []entity.Snapshot) []contender {
	buf := make([]byte, 0, 1<<20)
	protos := make([]*pb.Snapshot, len(snapshots))
	for i := range snapshots {
		protos[i] = protoSnapshot(&snapshots[i])
	}
	// The decoding suite checks these encoders' bytes.
	encoding := func(name string, encode func(i int) []byte) contender {
		return timed(name, func() (sum int) {
			for i := range snapshots {
				sum += min(len(encode(i)), 20*len(snapshots[i].Entities))
			}
			return sum
		})
	}
	return []contender{
		encoding("message.Writer", func(i int) []byte { return writeSnapshot(buf, &snapshots[i]) }),
		encoding("wiregen", func(i int) []byte { return must(snapshots[i].AppendBinary(buf)) }),
		encoding("benc", func(i int) []byte { return bencSnapshot(buf, &snapshots[i]) }),
		encoding("vtprotobuf", func(i int) []byte { return buf[:must(protos[i].MarshalToVT(buf[:cap(buf)]))] }),
		encoding("msgp", func(i int) []byte { return must(snapshots[i].MarshalMsg(buf)) }),
	}
}

// Every decoder reuses its list, and returns strings that the caller owns.
func decodeContenders(snapshots []entity.Snapshot) []contender {
	decoding := func(name string, encode func(*entity.Snapshot) []byte, decode func([]byte) int) contender {
		var wires [][]byte
		for i := range snapshots {
			wires = append(wires, encode(&snapshots[i]))
		}
		return timed(name, func() (sum int) {
			for _, wire := range wires {
				sum += decode(wire)
			}
			return sum
		})
	}
	var s entity.Snapshot
	var p pb.Snapshot
	sum := func() int {
		last := &s.Entities[len(s.Entities)-1]
		return int(s.Tick) + int(last.Health) + len(last.Name)
	}
	ours := func(s *entity.Snapshot) []byte { return writeSnapshot(nil, s) }
	return []contender{
		decoding("message.Reader", ours, func(b []byte) int { check(readSnapshot(b, &s)); return sum() }),
		decoding("wiregen", func(s *entity.Snapshot) []byte { return must(s.MarshalBinary()) },
			func(b []byte) int { check(s.UnmarshalBinary(b)); return sum() }),
		decoding("benc", func(s *entity.Snapshot) []byte { return bencSnapshot(nil, s) },
			func(b []byte) int { check(unbencSnapshot(b, &s)); return sum() }),
		decoding("vtprotobuf", func(s *entity.Snapshot) []byte { return must(protoSnapshot(s).MarshalVT()) }, func(b []byte) int {
			p.ResetVT()
			check(p.UnmarshalVT(b))
			last := p.Entities[len(p.Entities)-1]
			return int(p.Tick) + int(last.Health) + len(last.Name)
		}),
		decoding("msgp", func(s *entity.Snapshot) []byte { return must(s.MarshalMsg(nil)) },
			func(b []byte) int { must(s.UnmarshalMsg(b)); return sum() }),
	}
}

func writeSnapshot(dst []byte, s *entity.Snapshot) []byte {
	w := message.NewWriter(dst)
	w.WriteUint32(s.Tick)
	w.WriteCount(len(s.Entities))
	for i := range s.Entities {
		e := &s.Entities[i]
		w.WriteUint32(e.ID)
		w.WriteUint8(e.Kind)
		w.WriteFloat32(e.X)
		w.WriteFloat32(e.Y)
		w.WriteFloat32(e.Z)
		w.WriteFloat32(e.Yaw)
		w.WriteInt16(e.Health)
		w.WriteBool(e.Alive)
		w.WriteString(e.Name)
	}
	return must(w.Bytes())
}

const minEntitySize = 25

func readSnapshot(b []byte, s *entity.Snapshot) error {
	r := message.NewReader(b)
	s.Tick = r.ReadUint32()
	s.Entities = resized(s.Entities, r.ReadCount(minEntitySize))
	for i := range s.Entities {
		e := &s.Entities[i]
		e.ID = r.ReadUint32()
		e.Kind = r.ReadUint8()
		e.X = r.ReadFloat32()
		e.Y = r.ReadFloat32()
		e.Z = r.ReadFloat32()
		e.Yaw = r.ReadFloat32()
		e.Health = r.ReadInt16()
		e.Alive = r.ReadBool()
		e.Name = r.ReadString()
	}
	return r.Finish()
}

func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

func protoSnapshot(s *entity.Snapshot) *pb.Snapshot {
	p := &pb.Snapshot{Tick: s.Tick}
	for _, e := range s.Entities {
		p.Entities = append(p.Entities, &pb.Entity{
			Id: e.ID, Kind: uint32(e.Kind), X: e.X, Y: e.Y, Z: e.Z, Yaw: e.Yaw, Health: int32(e.Health), Alive: e.Alive, Name: e.Name,
		})
	}
	return p
}
