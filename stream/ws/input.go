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
		if f.len += 2; len(b) >= f.len {
			f.payloadLen = uint64(binary.BigEndian.Uint16(b[2:]))
		}
	case lengthIn8:
		if f.len += 8; len(b) >= f.len {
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

	// A read may wait for long, so it gets a pooled buffer only while data flows.
	small   [256]byte // holds any frameStart
	large   pool.Buffer
	flowing bool // the last read filled its buffer

	message     io.Reader // the codec's reader of the message under way, or nil
	payloadLeft uint64    // of the frame under way
	final       bool      // that frame ends its message
	err         error     // why there will be no more

	emptyPaidUntil time.Time // when the frames without data are due at their rate
}

// fill reads more from the source. What is pending is less than a frameStart.
func (in *input) fill() error {
	kept := copy(in.small[:], in.pending)
	in.large.Release()
	buf := in.small[:]
	if in.flowing || in.payloadLeft > uint64(len(buf)) {
		size := 4 << 10
		if in.flowing {
			size = 64 << 10
		}
		in.large = pool.Get(size)
		buf = in.large.B[:cap(in.large.B)]
		copy(buf, in.small[:kept])
	}
	n, err := io.ReadAtLeast(in.source, buf[kept:], 1)
	in.pending, in.flowing = buf[:kept+n], kept+n == len(buf)
	if err == io.EOF && (kept > 0 || in.message != nil) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// offer lets the codec read the next n pending bytes.
func (in *input) offer(n int) { in.offered, in.pending = in.pending[:n], in.pending[n:] }
