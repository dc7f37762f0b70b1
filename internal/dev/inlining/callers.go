// Package inlining calls each function whose speed depends on being inlined. Its test
// compiles this file, and checks the compiler's report against the comments.
//
// "inlines A B" means that the line must inline calls to A and B, directly or within
// each other. A name stands for the end of the compiler's name, without type arguments.
// "func" is any function literal, and "range" the body of a loop over an iterator.
package inlining

import (
	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
	"github.com/gamewire/gamewire/stream"
)

// ReadValues calls the fixed-size methods of a Reader.
func ReadValues(content []byte) error {
	r := message.NewReader(content) // inlines NewReader
	r.ReadBool()                    // inlines ReadBool Byte
	r.ReadUint8()                   // inlines ReadUint8 Byte
	r.ReadInt8()                    // inlines ReadInt8 Byte
	r.ReadInt16()                   // inlines ReadInt16 ReadUint16
	r.ReadInt32()                   // inlines ReadInt32 ReadUint32
	r.ReadInt64()                   // inlines ReadInt64 ReadUint64
	r.ReadInt()                     // inlines ReadInt ReadUint32
	r.ReadFloat32()                 // inlines ReadFloat32 ReadUint32
	r.ReadFloat64()                 // inlines ReadFloat64 ReadUint64
	r.ReadUint32BE()                // inlines ReadUint32BE Uint func
	r.ReadString()                  // inlines ReadString String func copied
	r.View(4)                       // inlines (*Reader).View (*Cursor).View
	return r.Err()                  // inlines Err
}

// WriteValues calls the methods of a Writer that write small values.
func WriteValues(dst []byte, n int, s string) ([]byte, error) {
	w := message.NewWriter(dst) // inlines NewWriter
	w.WriteBool(n > 0)          // inlines WriteBool WriteUint8
	w.WriteInt8(int8(n))        // inlines WriteInt8 WriteUint8
	w.WriteInt16(int16(n))      // inlines WriteInt16 WriteUint16
	w.WriteInt32(int32(n))      // inlines WriteInt32 WriteUint32
	w.WriteInt64(int64(n))      // inlines WriteInt64 WriteUint64
	w.WriteInt(n)               // inlines WriteInt WriteUint32 func
	w.WriteFloat32(float32(n))  // inlines WriteFloat32 WriteUint32
	w.WriteFloat64(float64(n))  // inlines WriteFloat64 WriteUint64
	w.WriteUvarint64(uint64(n)) // inlines WriteUvarint64 AppendUvarint func
	w.WriteString(s)            // inlines WriteString AppendString func
	return w.Bytes()
}

// Encode calls what generated encoders call for each field.
func Encode(dst []byte, x float64, s string) []byte {
	steps := wire.Zigzag(int64(wire.Steps(x, 0.5)))        // inlines cursor.Zigzag cursor.Steps
	size := wire.UvarintSize(steps) + wire.Counted(len(s)) // inlines cursor.UvarintSize Counted
	if !wire.HasRoom(dst, size) {                          // inlines HasRoom
		return wire.Spare(dst, 0) // inlines Spare
	}
	dst, _ = wire.Inline(func() ([]byte, error) { return dst, nil }) // inlines Inline func
	dst = wire.AppendUvarint(dst, steps)                             // inlines cursor.AppendUvarint func
	return wire.AppendString(dst, s)                                 // inlines cursor.AppendString func
}

// Decode calls what generated decoders call for each field.
func Decode(content []byte, m map[int]int) bool {
	d := wire.NewDecoder(content, 0)             // inlines NewDecoder
	d.View(4)                                    // inlines (*Cursor).View
	d.Unsigned(16)                               // inlines Unsigned func TryUvarint
	d.Signed(wire.ZigzagVarint, 16)              // inlines Signed func TryUvarint
	d.Steps()                                    // inlines Steps func TryUvarint
	d.Present(8)                                 // inlines Present func take
	d.StringAfterGap(wire.Uvarint, 9, "\x01", 1) // inlines (*Cursor).StringAfterGap func copied
	wire.NewPair(m)                              // inlines NewPair
	return d.Failed() || d.More()                // inlines (*Cursor).Failed More
}

// Relay reads, routes and writes messages.
func Relay(r *stream.Reader, w *stream.Writer, mux *message.Mux[int]) {
	for m := range r.Views() { // inlines Views messages func range
		_ = w.BufferMessage(m) // inlines BufferMessage func putHeader
		_ = mux.Dispatch(0, m) // inlines Dispatch func
	}
	_, _ = message.Message{}.AppendBinary(nil) // inlines AppendBinary func
}

// Packets reads packets of another layout.
func Packets(r *stream.PacketReader) (size int) {
	for p := range r.Views() { // inlines Views packets func range
		size += len(p.Content)
	}
	return size
}

// Reassemble calls what the fast loops of stream and batch call for each packet.
func Reassemble(b *reassembly.Buffer) int {
	b.Expire()                          // inlines Expire
	return b.Limit() + len(b.Lend(nil)) // inlines Limit Lend
}

// Entries visits the entries of a batch.
func Entries(v batch.View) (size int) {
	for _, e := range v.All() { // inlines All func At range
		size += len(e.Content)
	}
	return size + len(v.At(0).Content) // inlines At func
}

// EncodeFrame encodes the most frequent kind of frame.
func EncodeFrame(dst []byte, f frame.Data) ([]byte, error) {
	return f.AppendBinary(dst) // inlines AppendBinary
}
