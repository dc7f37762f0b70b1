package ws

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/coder/websocket"
)

// The parts of a frame's header (RFC 6455, section 5.2).
const (
	finalBit     = 0x80 // in the first byte
	reservedBits = 0x70
	controlBit   = 0x08
	opcodeBits   = 0x0f
	maskBit      = 0x80 // in the second byte
	lengthIn2    = 126
	lengthIn8    = 127
	maskLen      = 4
	maxHeaderLen = 2 + 8 + maskLen

	maxControlLen = 125
)

const (
	opContinue = 0x0
	opText     = 0x1
	opBinary   = 0x2
	opClose    = 0x8
	opPing     = 0x9
	opPong     = 0xa
)

// header is the start of a frame.
type header struct {
	len        int
	payloadLen uint64
	key        maskKey
	opcode     byte
	reserved   byte
	final      bool
	masked     bool
}

func (h *header) isControl() bool { return h.opcode&controlBit != 0 }

// parse reads the header at the start of b. It reports false if b does not hold all of it yet. A
// control frame is handled in one go, so its payload must be there too.
func (h *header) parse(b []byte) (whole bool) {
	if len(b) < 2 {
		return false
	}
	*h = header{
		len: 2, payloadLen: uint64(b[1] &^ maskBit), masked: b[1]&maskBit != 0,
		opcode: b[0] & opcodeBits, reserved: b[0] & reservedBits, final: b[0]&finalBit != 0,
	}
	switch h.payloadLen {
	case lengthIn2:
		h.len += 2
	case lengthIn8:
		h.len += 8
	}
	if h.masked {
		h.len += maskLen
	}
	if len(b) < h.len {
		return false
	}
	switch h.payloadLen {
	case lengthIn2:
		h.payloadLen = uint64(binary.BigEndian.Uint16(b[2:]))
	case lengthIn8:
		h.payloadLen = binary.BigEndian.Uint64(b[2:])
	}
	if h.masked {
		h.key = maskKey(binary.LittleEndian.Uint32(b[h.len-maskLen:]))
	}
	return !h.isControl() || h.payloadLen > maxControlLen || len(b) >= h.len+int(h.payloadLen)
}

var errText = errors.New("the peer sent a text message, and only binary ones are read")

// check returns why a frame may not be read. inMessage says that an earlier frame began a message,
// and none has ended it.
func (h *header) check(fromClient, inMessage bool) error {
	switch {
	case h.reserved != 0:
		return errors.New("a frame uses an extension, and none was agreed")
	case h.masked != fromClient:
		return errors.New("a client must mask its frames, and a server must not")
	case h.payloadLen > math.MaxInt64:
		return errors.New("a frame has a negative length")
	case h.opcode > opPong, h.opcode > opBinary && h.opcode < opClose:
		return fmt.Errorf("a frame has the unknown opcode %d", h.opcode)
	case h.isControl() && (!h.final || h.payloadLen > maxControlLen):
		return errors.New("a control frame is split, or has over 125 bytes")
	case !h.isControl() && inMessage != (h.opcode == opContinue):
		return errors.New("a frame continues no message, or begins one within another")
	case h.opcode == opText:
		return errText
	}
	return nil
}

// appendHeader appends the header of a frame that is a whole message. The payload must be masked
// with the key that it returns.
func appendHeader(b []byte, opcode byte, payloadLen int, fromClient bool) ([]byte, maskKey) {
	second := len(b) + 1
	switch {
	case payloadLen < lengthIn2:
		b = append(b, finalBit|opcode, byte(payloadLen))
	case payloadLen <= math.MaxUint16:
		b = binary.BigEndian.AppendUint16(append(b, finalBit|opcode, lengthIn2), uint16(payloadLen))
	default:
		b = binary.BigEndian.AppendUint64(append(b, finalBit|opcode, lengthIn8), uint64(payloadLen))
	}
	if !fromClient {
		return b, 0
	}
	b[second] |= maskBit
	var key [maskLen]byte
	rand.Read(key[:])
	return append(b, key[:]...), maskKey(binary.LittleEndian.Uint32(key[:]))
}

// maskKey is the four bytes that a payload is XORed with, the next one lowest. Zero changes nothing.
type maskKey uint32

// after returns the key for the rest of a payload, after n bytes.
func (k maskKey) after(n int) maskKey { return maskKey(bits.RotateLeft32(uint32(k), -8*(n%maskLen))) }

// apply masks or unmasks b.
func (k maskKey) apply(b []byte) {
	if k == 0 {
		return
	}
	twice := uint64(k)<<32 | uint64(k)
	for ; len(b) >= 8; b = b[8:] {
		binary.LittleEndian.PutUint64(b, binary.LittleEndian.Uint64(b)^twice)
	}
	for i := range b {
		b[i] ^= byte(k.after(i))
	}
}

// parseClose returns the error that a close frame's payload stands for (section 7.4).
func parseClose(payload []byte) error {
	if len(payload) == 0 {
		return websocket.CloseError{Code: websocket.StatusNoStatusRcvd}
	}
	if len(payload) >= 2 {
		code := websocket.StatusCode(binary.BigEndian.Uint16(payload))
		if 1000 <= code && code <= 1003 || 1007 <= code && code <= 1014 || 3000 <= code && code <= 4999 {
			return websocket.CloseError{Code: code, Reason: string(payload[2:])}
		}
	}
	return errors.New("a close frame has no valid code")
}
