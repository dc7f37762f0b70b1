package ws

import (
	"encoding/binary"
	"io"
	"time"

	"github.com/gamewire/gamewire/internal/pool"
)

// The parts of a frame's header (RFC 6455, section 5.2) that tell where it ends.
const (
	finalBit     = 0x80 // in the first byte
	controlBit   = 0x08
	opcodeBits   = 0x0f
	maskBit      = 0x80 // in the second byte
	lengthIn2    = 126
	lengthIn8    = 127
	maskLen      = 4
	maxHeaderLen = 2 + 8 + maskLen

	maxControlLen = 125
)

// frameStart is the part of a frame that the codec reads in one go: the header of
// a data frame, or the whole of a control frame.
type frameStart struct {
	len        int
	payloadLen uint64 // of what follows
	control    bool
	final      bool
	continues  bool // a message that an earlier frame began
	masked     bool
}

// parseFrameStart reports false if b does not hold all of it yet. Whether the
// frame is valid is for the codec to say.
func parseFrameStart(b []byte) (f frameStart, whole bool) {
	if len(b) < 2 {
		return f, false
	}
	f = frameStart{
		len: 2, payloadLen: uint64(b[1] &^ maskBit), masked: b[1]&maskBit != 0,
		control: b[0]&controlBit != 0, final: b[0]&finalBit != 0, continues: b[0]&opcodeBits == 0,
	}
	switch f.payloadLen {
	case lengthIn2:
		f.len += 2
		if len(b) >= f.len {
			f.payloadLen = uint64(binary.BigEndian.Uint16(b[2:]))
		}
	case lengthIn8:
		f.len += 8
		if len(b) >= f.len {
			f.payloadLen = binary.BigEndian.Uint64(b[2:])
		}
	}
	if f.masked {
		f.len += maskLen
	}
	if f.control && f.payloadLen <= maxControlLen {
		f.len, f.payloadLen = f.len+int(f.payloadLen), 0
	}
	return f, len(b) >= f.len
}

// input is the reading side of a conn.
type input struct {
	source  io.Reader
	pending []byte // read from source, and not yet decoded
	offered []byte // what the codec may read now

	// A read may wait for long, so it gets a pooled buffer only after large input.
	small      [256]byte // holds any frameStart
	large      pool.Buffer
	largeFrame bool // the last data frame would not fit in small
	flowing    bool // the last read filled its buffer

	message     io.Reader // the codec's reader of the message under way, or nil
	payloadLeft uint64    // of the frame under way
	final       bool      // that frame ends its message
	err         error     // why there will be no more

	overhead       int       // bytes of headers in the last Read
	emptyPaidUntil time.Time // when the frames without data are due at their rate
}

// The sizes of the pooled buffers that fill reads into.
const (
	waitingLen = 4 << 10
	flowingLen = 64 << 10
)

// fill reads more from the source. What is pending is less than a frameStart.
// dst is the buffer that the content is about to be decoded into.
func (in *input) fill(dst []byte) error {
	kept := copy(in.small[:], in.pending)
	in.large.Release()
	buf := in.small[:]
	content := min(uint64(len(dst)), in.payloadLeft)
	inPlace := content >= waitingLen // which saves a copy
	switch {
	case inPlace:
		buf = dst[:content]
	case in.flowing:
		in.large = pool.Get(flowingLen)
	case in.largeFrame: // the next is likely to be large too, and would take two reads
		in.large = pool.Get(waitingLen)
	}
	if in.large.B != nil {
		buf = in.large.B[:cap(in.large.B)]
		copy(buf, in.small[:kept])
	}
	n, err := io.ReadAtLeast(in.source, buf[kept:], 1)
	in.pending, in.flowing = buf[:kept+n], kept+n == len(buf) && !inPlace
	if err == io.EOF && (kept > 0 || in.message != nil) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// offer lets the codec read the next n pending bytes.
func (in *input) offer(n int) { in.offered, in.pending = in.pending[:n], in.pending[n:] }
