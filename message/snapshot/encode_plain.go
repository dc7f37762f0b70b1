package snapshot

import (
	"encoding/binary"
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/transcode"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// plainEncoder turns a state's rows into exactly what MarshalBinary gives for its value,
// with keyed lists in order. plain.go explains why, and how extensions are handled.
type plainEncoder struct {
	walker
	tables []wire.Table

	leastRowSize []int64 // by table: the fewest bytes that a row takes in a message, apart from its blobs
	listsInBlobs bool    // some content can have extension lists

	state         *published
	out           []byte
	written       bool  // out holds the newest state
	contentMemory int64 // what the contents in out take once they are decoded

	// The rest is memory to work in.
	blobs    bitReader // of state.Bytes
	nextRow  []int     // by table
	areas    []area    // by content
	contents contentSet
}

// area is the extension fields of a content that have not been copied yet, in bits of plainEncoder.blobs.
type area struct{ at, end int }

func newPlainEncoder(tables []wire.Table, plan transcode.Plan) plainEncoder {
	e := plainEncoder{walker: walker{plan: plan}, tables: tables, leastRowSize: make([]int64, len(tables)), nextRow: make([]int, len(tables))}
	hasLists := make([]bool, len(plan))
	for i, steps := range plan {
		for _, step := range steps {
			switch step.Op {
			case transcode.Extension, transcode.RequiredExtension, transcode.PointerExtension:
				hasLists[i] = true
			case transcode.SkipRepeated, transcode.SkipOptional:
				hasLists[i] = hasLists[i] || hasLists[step.Body]
			case transcode.Content:
				e.listsInBlobs = e.listsInBlobs || hasLists[step.Body]
			case transcode.Rows:
				e.leastRowSize[step.At] = leastSize(plan[step.Body])
			}
		}
	}
	e.leastRowSize[0] = leastSize(plan[e.rootSteps()])
	return e
}

// leastSize returns a lower bound on the bytes that a row's steps take, apart from its blobs.
func leastSize(steps []transcode.Step) (size int64) {
	for _, step := range steps {
		switch {
		case step.Op == transcode.Content, step.Op >= transcode.Extension, step.Encoding >= transcode.FixedCount:
		case step.Encoding >= transcode.Varint:
			size++
		default:
			size += int64(max(step.Size, 1))
		}
	}
	return size
}

// reset prepares e for a new state.
func (e *plainEncoder) reset(state *published) {
	records := maxRecords(state.size)
	e.out, e.instances, e.areas, e.written = reuse(e.out, int(state.size)), reuse(e.instances, records), reuse(e.areas, records), false
	e.contents.reset(state)
}

// shorterThan returns the newest state's message, if that is shorter than limit and a
// replica would accept it. In ordinary play the number of rows alone rules that out, so
// the message is not even written. Otherwise it is written once for all viewers.
func (e *plainEncoder) shorterThan(limit int, state *published) (message []byte, ok bool) {
	var least, rows, memory int64
	for i := range e.tables {
		n := int64(rowCount(&e.tables[i], state.Tables[i].Words))
		least, rows, memory = least+n*e.leastRowSize[i], rows+n, memory+n*e.tables[i].RowMemory
	}
	if !e.listsInBlobs { // or else each blob repeats headers that the message has only once
		least += int64(len(state.Bytes))
	}
	if least >= int64(limit) {
		return nil, false
	}
	if !e.written {
		e.encode(state)
	}
	return e.out, len(e.out) < limit && mayAdd(sequenceSize+len(e.out), rows-1, max(memory, e.contentMemory))
}

func (e *plainEncoder) encode(state *published) {
	// A bitReader loads 8 bytes at a time, and so needs that many after its input.
	state.Bytes = slices.Grow(state.Bytes, 8)
	e.blobs = bitReader{buf: state.Bytes[:len(state.Bytes)+8], end: 8 * len(state.Bytes)}
	e.state = state
	clear(e.nextRow)
	e.row(e.rootSteps(), place{})
	e.extensionArea(0)
	e.state, e.blobs, e.written = nil, bitReader{}, true

	for i := range e.tables {
		e.contents.addGroup(&e.tables[i], &e.tables[i].Group, state.Tables[i].Blobs)
	}
	e.contentMemory = e.contents.memory(state, sequenceSize+len(e.out))
}

// row writes the values that a sequence of steps takes from one row.
func (e *plainEncoder) row(body int, in place) {
	t, rows := &e.tables[in.table], &e.state.Tables[in.table]
	words, blobs := rows.Words[in.row*t.Words:], rows.Blobs[in.row*t.Blobs:]
	for i := range e.plan[body] {
		switch step := &e.plan[body][i]; step.Op {
		case transcode.Number, transcode.Bool, transcode.Time:
			n := uint64(words[step.At])
			if step.Op == transcode.Time {
				n = wire.Join(words[step.At], words[step.At+1]) - transcode.MicrosBefore1970
			} else if step.Size == 8 {
				n = wire.Join(words[step.At], words[step.At+1])
			}
			e.number(step, n)
		case transcode.Text:
			text := e.state.blob(blobs[step.At])
			e.number(step, uint64(len(text)))
			e.out = append(e.out, text...)
		case transcode.Content:
			e.content(step, blobs[step.At])
		case transcode.Optional, transcode.Present:
			if step.Op == transcode.Optional {
				e.out = append(e.out, byte(words[step.At]))
			}
			if words[step.At] != 0 {
				e.row(step.Body, in)
			}
		case transcode.NotNil:
			e.out = append(e.out, 1)
		case transcode.Rows:
			e.childRows(step, words[:len(t.Keys)])
		default:
			e.instances = append(e.instances, instance{step: step, in: in, content: noContent, count: 1})
		}
	}
}

// childRows writes the rows of a table that start with their parent's key.
func (e *plainEncoder) childRows(step *transcode.Step, parentKey []uint32) {
	stride, words := e.tables[step.At].Words, e.state.Tables[step.At].Words
	first := e.nextRow[step.At]
	end := first
	for end*stride < len(words) && slices.Equal(words[end*stride:][:len(parentKey)], parentKey) {
		end++
	}
	e.nextRow[step.At] = end
	e.number(step, uint64(end-first))
	for row := first; row < end; row++ {
		e.row(step.Body, place{step.At, row})
	}
}

// number writes a number or a count, whose bits above the step's size are 0.
func (e *plainEncoder) number(step *transcode.Step, n uint64) {
	unused := uint(64-8*step.Size) & 63
	signed := int64(n<<unused) >> unused
	switch step.Encoding {
	case transcode.LittleEndian:
		e.out = binary.LittleEndian.AppendUint64(e.out, n)[:len(e.out)+step.Size]
	case transcode.BigEndian:
		e.out = binary.BigEndian.AppendUint64(e.out, n<<unused)[:len(e.out)+step.Size]
	case transcode.Zigzag:
		e.out = binary.AppendUvarint(e.out, cursor.Zigzag(signed))
	case transcode.SignedVarint:
		if step.Size < 8 {
			n = uint64(uint32(signed))
		}
		fallthrough
	case transcode.Varint:
		e.out = binary.AppendUvarint(e.out, n)
	}
}

func (e *plainEncoder) content(step *transcode.Step, blob wire.Span) {
	switch {
	case blob.Start == blob.End:
		e.zeros(step.Size)
	case e.listsInBlobs:
		e.blobs.at = 8 * int(blob.Start)
		e.copyValues(step.Body, 1, 8*int(blob.End))
	default:
		e.out = append(e.out, e.state.blob(blob)...)
	}
}

func (e *plainEncoder) zeros(n int) {
	e.out = slices.Grow(e.out, n)[:len(e.out)+n]
	clear(e.out[len(e.out)-n:])
}

// copyValues copies count values from e.blobs. The extension area that follows them, up to
// end, is left for later.
func (e *plainEncoder) copyValues(body, count, end int) {
	start := e.blobs.at
	e.skipContent(&e.blobs, body, count, place{}, len(e.areas))
	e.out, e.areas = append(e.out, e.blobs.since(start)...), append(e.areas, area{e.blobs.at, end})
}

// extensionArea writes the fields for the instances from first on, by ascending ID.
func (e *plainEncoder) extensionArea(first int) {
	last := len(e.instances)
	for id := nextID(e.instances[first:], -1); id < pastEveryID; id = nextID(e.instances[first:], id) {
		count, step := countInstances(e.instances[first:], id)
		start := len(e.out)
		if isList(step) {
			e.out = binary.AppendUvarint(e.out, uint64(count))
		}
		values, leftOut := len(e.out), false
		for i := first; i < last; i++ {
			switch x := e.instances[i]; {
			case x.step.At != id:
			case x.content != noContent:
				e.copyList(x)
			default:
				e.row(x.step.Body, x.in)
			}
		}
		if isList(step) {
			leftOut = isLeftOut(step, e.out[values:])
		} else if step.Op == transcode.PointerExtension {
			leftOut = e.state.Tables[0].Words[e.plan[step.Body][0].At] == 0
		}
		if leftOut {
			e.out = e.out[:start]
			continue
		}
		e.extensionArea(last)
		e.out, e.instances = wrapField(e.out, start, step), e.instances[:last]
	}
}

// nextID returns the lowest extension ID above previous that the instances have.
func nextID(instances []instance, previous int) int {
	next := pastEveryID
	for i := range instances {
		if id := instances[i].step.At; id > previous {
			next = min(next, id)
		}
	}
	return next
}

// copyList copies the values of a content's own list for one extension.
func (e *plainEncoder) copyList(x instance) {
	r, rest := &e.blobs, &e.areas[x.content]
	if r.at = rest.at; rest.at == rest.end || int(r.bits(8)) != x.step.At {
		e.zeros(x.count) // the content left the list out, since it had only nil pointers
		return
	}
	r.bits(8) // the kind
	length := int(r.varint())
	rest.at = r.at + 8*length
	r.varint() // the count
	e.copyValues(x.step.Body, x.count, rest.at)
}
