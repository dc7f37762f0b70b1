package snapshot

import (
	"encoding/binary"
	"slices"

	"github.com/gamewire/gamewire/internal/transcode"
	"github.com/gamewire/gamewire/message"
)

// Prediction cannot shorten random values, and describing the changes then costs more than
// the values do. So whenever the ordinary message is shorter, a source sends that: a plain
// snapshot. This bounds a snapshot's length for every type, whatever the encoder chooses.
// encode_plain.go turns rows into the message, and decode_plain.go turns it back.
//
// Extensions are what makes this more than a walk over the rows. A struct's extension values
// lie at the end of the message, in one list for all its instances. So each side notes the
// instances as it meets them, and comes back to them when it reaches the extension area. A
// content has lists of its own, so its share of each list is moved in or out.

// instance is a struct whose value for one extension is still to come. It is either one in
// a row, or all those in a content.
type instance struct {
	step    *transcode.Step
	in      place
	content int // or noContent
	count   int
	mark    int // where its list starts in the content's area, while that is being decoded
}

const noContent = -1

// place is one row of a table.
type place struct{ table, row int }

// walker has what both directions need: the instances so far, and the way through a content.
type walker struct {
	plan      transcode.Plan
	instances []instance
}

// maxRecords estimates how many instances or contents a state of that size can have. A plain
// snapshot needs a record of each, and those slices would stay large after the world has
// shrunk. Passing this estimate to reuse frees them.
func maxRecords(size int64) int { return int(min(size, maxSize) / 4) }

func (w *walker) rootSteps() int { return len(w.plan) - 1 }

// skipContent moves r past count values of a content, and notes the instances within them.
func (w *walker) skipContent(r *bitReader, body, count int, in place, content int) {
	w.skip(r, body, int64(count), len(w.instances), instance{in: in, content: content, count: 1})
}

// skip follows a sequence that many times. The content's instances are those from first
// on, and a new one is a copy of like.
func (w *walker) skip(r *bitReader, body int, times int64, first int, like instance) {
	for ; times > 0 && r.ok(); times-- {
		for i := range w.plan[body] {
			switch step := &w.plan[body][i]; step.Op {
			case transcode.SkipBytes:
				r.skipBytes(r.count(step) * int64(step.At))
			case transcode.SkipRepeated:
				w.skip(r, step.Body, r.count(step), first, like)
			case transcode.SkipOptional:
				w.skip(r, step.Body, int64(min(r.bits(8), 1)), first, like)
			case transcode.SkipVarint:
				r.wideVarint()
			case transcode.SkipCString:
				for r.bits(8) != 0 {
				}
			case transcode.SkipUnion:
				if r.varint() != 0 {
					r.skipBytes(int64(r.varint()))
				}
			default:
				if known := slices.IndexFunc(w.instances[first:], func(x instance) bool { return x.step.At == step.At }); known >= 0 {
					w.instances[first+known].count++
				} else {
					like.step = step
					w.instances = append(w.instances, like)
				}
			}
		}
	}
}

// countInstances returns how many instances have the extension with that ID, and its step.
func countInstances(instances []instance, id int) (count int64, step *transcode.Step) {
	for i := range instances {
		if x := &instances[i]; x.step.At == id {
			count, step = count+int64(x.count), x.step
		}
	}
	return count, step
}

// count reads the count that a step starts with.
func (r *bitReader) count(step *transcode.Step) int64 {
	if step.Encoding == transcode.FixedCount {
		return int64(step.Size)
	}
	return int64(r.plainNumber(step))
}

// plainNumber reads a number as a message has it.
func (r *bitReader) plainNumber(step *transcode.Step) (n uint64) {
	if step.Encoding >= transcode.Varint {
		if step.Size == 8 {
			n = r.wideVarint()
		} else {
			n = uint64(r.varint())
		}
		if step.Encoding == transcode.Zigzag {
			n = n>>1 ^ -(n & 1)
		}
		return n & (1<<(8*step.Size) - 1)
	}
	for i := range step.Size {
		if b := uint64(r.bits(8)); step.Encoding == transcode.BigEndian {
			n = n<<8 | b
		} else {
			n |= b << (8 * i)
		}
	}
	return n
}

func (r *bitReader) wideVarint() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := r.bits(8)
		if shift == 63 && b > 1 {
			r.malformed("a varint is wider than 64 bits")
			return 0
		}
		if n |= uint64(b&0x7f) << shift; b < 0x80 {
			return n
		}
	}
}

func (r *bitReader) skipBytes(n int64) {
	if r.has(8 * min(n, maxInput+1)) {
		r.at += 8 * int(n)
	}
}

// since returns the bytes from the bit at start to the reader's position. They are borrowed.
func (r *bitReader) since(start int) []byte {
	if !r.ok() {
		return nil
	}
	return r.buf[start/8 : r.at/8]
}

// isLeftOut reports whether a message has no field for an extension with those values.
func isLeftOut(step *transcode.Step, values []byte) bool {
	return step.Op == transcode.PointerExtension && allZero(values)
}

func allZero(b []byte) bool { return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 }) }

// wrapField makes b[start:] the value of an extension field, by putting its ID, kind and length before it.
func wrapField(b []byte, start int, step *transcode.Step) []byte {
	var head [2 + binary.MaxVarintLen32]byte
	return slices.Insert(b, start, binary.AppendUvarint(append(head[:0], byte(step.At), byte(step.Size)), uint64(len(b)-start))...)
}

func isList(step *transcode.Step) bool { return message.Kind(step.Size) == message.KindList }
