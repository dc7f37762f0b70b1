package main

import (
	"bufio"
	"encoding/binary"
	"fmt"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/bench/flat"
	"github.com/gamewire/gamewire/internal/dev/bench/pb"
)

func batchSuites() []suite {
	sizes := func(contenders func([]batch.Batch) []contender) (columns []input) {
		for _, count := range []int{1, 24, 255} {
			columns = append(columns, input{fmt.Sprint("batch of ", count), func() race {
				batches := randomBatches(count)
				return race{ops: len(batches), contenders: contenders(batches)}
			}})
		}
		return columns
	}
	return []suite{
		{"batch-encode", "Encoding a batch of 8 to 48-byte entries", sizes(batchEncoders), []ratio{
			versus("AppendBinary", "FlatBuffers"), versus("AppendBinary", "vtprotobuf"), versus("Builder", "FlatBuffers"),
		}},
		{"batch-decode", "Decoding a batch and visiting every entry", sizes(batchDecoders), []ratio{
			versus("ParseView+All", "FlatBuffers"), versus("ParseView+At", "FlatBuffers"), versus("ParseView+All", "vtprotobuf, in place"),
			versus("UnmarshalBinary", "vtprotobuf, owned"), versus("Reader.Views", "Scanner+ParseView"),
		}},
	}
}

func randomBatches(count int) []batch.Batch {
	random := newRandom()
	batches := make([]batch.Batch, 4000/count)
	for i := range batches {
		b := &batches[i]
		b.UID, b.CID = random.Int32N(1<<20), random.Int32N(8)
		for range count {
			b.Entries = append(b.Entries, batch.Entry{
				Group: uint8(1 + random.IntN(20)), Type: uint8(1 + random.IntN(20)), Timestamp: random.Int32(),
				Content: randomBytes(random, 8+random.IntN(41)),
			})
		}
	}
	return batches
}

func batchEncoders(batches []batch.Batch) []contender {
	buf, builder, flatBuilder := make([]byte, 0, batch.MaxSize), new(batch.Builder), flatbuffers.NewBuilder(batch.MaxSize)
	var protos []*pb.Batch
	for i := range batches {
		protos = append(protos, protoBatch(&batches[i]))
	}
	// The decoding suite checks these encoders' bytes.
	encoding := func(name string, encode func(i int) []byte) contender {
		return timed(name, func() (sum int) {
			for i := range batches {
				sum += min(len(encode(i)), 16*len(batches[i].Entries))
			}
			return sum
		})
	}
	return []contender{
		encoding("AppendBinary", func(i int) []byte { return must(batches[i].AppendBinary(buf)) }),
		encoding("Builder", func(i int) []byte { return build(builder, buf, &batches[i]) }),
		encoding("FlatBuffers", func(i int) []byte { return flatBatch(flatBuilder, &batches[i]) }),
		encoding("vtprotobuf", func(i int) []byte { return buf[:must(protos[i].MarshalToVT(buf[:cap(buf)]))] }),
	}
}

func batchDecoders(batches []batch.Batch) []contender {
	var ours, flats, protos [][]byte
	var joined []byte
	for i := range batches {
		ours = append(ours, must(batches[i].MarshalBinary()))
		joined = build(new(batch.Builder), joined, &batches[i])
		flats = append(flats, flatBatch(flatbuffers.NewBuilder(0), &batches[i]))
		protos = append(protos, must(protoBatch(&batches[i]).MarshalVT()))
	}
	decoding := func(name string, wires [][]byte, decode func([]byte) int) contender {
		return timed(name, func() (sum int) {
			for _, wire := range wires {
				sum += decode(wire)
			}
			return sum
		})
	}
	var reused pb.Batch
	buf := make([]byte, batch.MaxSize)
	return []contender{
		decoding("ParseView+All", ours, func(b []byte) int { return visitAll(must(batch.ParseView(b))) }),
		decoding("ParseView+At", ours, visitAt),
		decoding("UnmarshalBinary", ours, visitOwned),
		decoding("FlatBuffers", flats, visitFlat),
		decoding("vtprotobuf, in place", protos, func(b []byte) int {
			reused.ResetVT()
			check(reused.UnmarshalVTUnsafe(b))
			return visitProto(&reused)
		}),
		decoding("vtprotobuf, owned", protos, func(b []byte) int {
			var p pb.Batch
			check(p.UnmarshalVT(b))
			return visitProto(&p)
		}),
		timed("Reader.Views", func() int { return visitStream(batch.NewReader(&source{joined, 9000})) }),
		timed("Reader.ReadBatch", func() int { return visitOwnedStream(batch.NewReader(&source{joined, 9000})) }),
		timed("Scanner+ParseView", func() int { return visitScanner(newScanner(&source{joined, 9000}, buf, splitBatches)) }),
	}
}

func build(builder *batch.Builder, dst []byte, b *batch.Batch) []byte {
	builder.Reset()
	builder.UID, builder.CID = b.UID, b.CID
	for _, e := range b.Entries {
		check(builder.Add(e))
	}
	return must(builder.AppendBinary(dst))
}

func visitAll(v batch.View) int {
	sum := int(v.UID() + v.CID())
	for _, e := range v.All() {
		sum += int(e.Timestamp) + touch(e.Group, e.Type, e.Content)
	}
	return sum
}

func visitAt(wire []byte) int {
	v := must(batch.ParseView(wire))
	sum := int(v.UID() + v.CID())
	for i := range v.Len() {
		e := v.At(i)
		sum += int(e.Timestamp) + touch(e.Group, e.Type, e.Content)
	}
	return sum
}

func visitOwned(wire []byte) int {
	var b batch.Batch
	check(b.UnmarshalBinary(wire))
	return visitBatch(b)
}

func visitOwnedStream(r *batch.Reader) (sum int) {
	for b, err := r.ReadBatch(); err == nil; b, err = r.ReadBatch() {
		sum += visitBatch(b)
	}
	return sum
}

func visitBatch(b batch.Batch) int {
	sum := int(b.UID + b.CID)
	for _, e := range b.Entries {
		sum += int(e.Timestamp) + touch(e.Group, e.Type, e.Content)
	}
	return sum
}

func visitStream(r *batch.Reader) (sum int) {
	for v, err := range r.Views() {
		check(err)
		sum += visitAll(v)
	}
	return sum
}

func visitScanner(s *bufio.Scanner) (sum int) {
	for s.Scan() {
		sum += visitAll(must(batch.ParseView(s.Bytes())))
	}
	return sum
}

func splitBatches(data []byte, _ bool) (int, []byte, error) {
	if len(data) < 5 {
		return 0, nil, nil
	}
	total := int(binary.LittleEndian.Uint32(data[1:]))
	if len(data) < total {
		return 0, nil, nil
	}
	return total, data[:total], nil
}

func flatBatch(builder *flatbuffers.Builder, b *batch.Batch) []byte {
	builder.Reset()
	for i, e := range b.Entries {
		content := builder.CreateByteVector(e.Content)
		flat.EntryStart(builder)
		flat.EntryAddContent(builder, content)
		flat.EntryAddTimestamp(builder, e.Timestamp)
		flat.EntryAddGroup(builder, e.Group)
		flat.EntryAddType(builder, e.Type)
		flatOffsets[i] = flat.EntryEnd(builder)
	}
	flat.BatchStartEntriesVector(builder, len(b.Entries))
	for i := len(b.Entries) - 1; i >= 0; i-- {
		builder.PrependUOffsetT(flatOffsets[i])
	}
	entries := builder.EndVector(len(b.Entries))
	flat.BatchStart(builder)
	flat.BatchAddUid(builder, b.UID)
	flat.BatchAddCid(builder, b.CID)
	flat.BatchAddEntries(builder, entries)
	builder.Finish(flat.BatchEnd(builder))
	return builder.FinishedBytes()
}

var flatOffsets [batch.MaxEntries]flatbuffers.UOffsetT

// visitFlat checks nothing: FlatBuffers has no verifier for Go.
func visitFlat(wire []byte) int {
	b := flat.GetRootAsBatch(wire, 0)
	sum := int(b.Uid() + b.Cid())
	var e flat.Entry
	for i := range b.EntriesLength() {
		b.Entries(&e, i)
		sum += int(e.Timestamp()) + touch(e.Group(), e.Type(), e.ContentBytes())
	}
	return sum
}

func protoBatch(b *batch.Batch) *pb.Batch {
	p := &pb.Batch{Uid: b.UID, Cid: b.CID}
	for _, e := range b.Entries {
		p.Entries = append(p.Entries, &pb.Entry{Group: uint32(e.Group), Type: uint32(e.Type), Timestamp: e.Timestamp, Content: e.Content})
	}
	return p
}

func visitProto(p *pb.Batch) int {
	sum := int(p.Uid + p.Cid)
	for _, e := range p.Entries {
		sum += int(e.Timestamp) + touch(uint8(e.Group), uint8(e.Type), e.Content)
	}
	return sum
}
