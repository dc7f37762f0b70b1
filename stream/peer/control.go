package peer

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/message"
)

// The Class and Flags of control messages, as docs/wire-formats.md gives them.
// snapshot.go has one more.
const (
	controlClass = 255

	flagHello       = 1
	flagQuery       = 2
	flagFingerprint = 3
	flagWelcome     = 4
	flagGoodbye     = 5
	flagPing        = 6
	flagPong        = 7
	flagCall        = 8
	flagReply       = 9
	flagFailure     = 10
	flagCancel      = 11
)

const (
	controlVersion = 1
	helloMark      = "GWIR"
	maxTextLen     = 1024
	// maxFailureSize is the content of the longest control message that holds no reply: an
	// ID, a reason, and a text with its length.
	maxFailureSize = 4 + 1 + 2 + maxTextLen
)

// control is one control message. Its flag says which other fields are in use.
type control struct {
	flag    uint8
	version uint8  // Hello, Welcome
	reason  reason // Goodbye, Failure

	route message.Route // Call, Ack
	id    uint32        // Call, Reply, Failure, Cancel, and the sequence number of an Ack

	stamp     uint32 // Ping, Pong
	rttMicros uint32 // Ping

	sizeLimit, intervalMillis, patience uint32 // Welcome
	sendLimit                           uint32 // Welcome; zero if the server does not say

	digest  [16]byte // Hello
	text    string   // Goodbye, Failure, and the fingerprint of a Fingerprint
	content []byte   // Call, Reply; a view of the message
}

// appendContent appends c without a message header.
func (c *control) appendContent(b []byte) []byte {
	le := binary.LittleEndian
	switch c.flag {
	case flagHello:
		b = append(append(append(b, helloMark...), c.version), c.digest[:]...)
	case flagFingerprint:
		b = appendText(b, c.text)
	case flagWelcome:
		b = le.AppendUint32(append(b, c.version), c.sizeLimit)
		b = le.AppendUint32(le.AppendUint32(b, c.intervalMillis), c.patience)
		if c.sendLimit != 0 {
			b = le.AppendUint32(b, c.sendLimit)
		}
	case flagGoodbye:
		b = appendText(append(b, byte(c.reason)), shorten(c.text))
	case flagPing:
		b = le.AppendUint32(le.AppendUint32(b, c.stamp), c.rttMicros)
	case flagPong:
		b = le.AppendUint32(b, c.stamp)
	case flagCall:
		b = append(append(le.AppendUint32(b, c.id), c.route.Class, c.route.Flag), c.content...)
	case flagReply:
		b = append(le.AppendUint32(b, c.id), c.content...)
	case flagFailure:
		b = appendText(append(le.AppendUint32(b, c.id), byte(c.reason)), shorten(c.text))
	case flagCancel:
		b = le.AppendUint32(b, c.id)
	case flagAck:
		b = le.AppendUint32(append(b, c.route.Class, c.route.Flag), c.id)
	}
	return b
}

// appendMessage appends c as a whole message.
func (c *control) appendMessage(b []byte) []byte {
	start := len(b)
	b = c.appendContent(append(b, controlClass, c.flag, 0, 0, 0, 0))
	binary.LittleEndian.PutUint32(b[start+2:], uint32(len(b)-start-message.HeaderLen))
	return b
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// shorten cuts text to maxTextLen bytes, without leaving part of a character.
func shorten(text string) string {
	if len(text) <= maxTextLen {
		return text
	}
	return strings.ToValidUTF8(text[:maxTextLen], "")
}

// parse reads m into c, which must be zero. So that the format can grow, an
// unknown flag is no error, and neither are bytes after the last field.
func (c *control) parse(m message.Message) error {
	var r message.Reader
	r.Reset(m.Content)
	valid := true
	c.flag = m.Flag
	switch c.flag {
	case flagHello:
		mark := r.View(len(helloMark))
		c.version = r.ReadUint8()
		copy(c.digest[:], r.View(len(c.digest)))
		valid = string(mark) == helloMark && c.version > 0
	case flagFingerprint:
		c.text = r.ReadString()
	case flagWelcome:
		c.version = r.ReadUint8()
		c.sizeLimit = r.ReadUint32()
		c.intervalMillis = r.ReadUint32()
		c.patience = r.ReadUint32()
		if r.Len() >= 4 {
			c.sendLimit = r.ReadUint32()
		}
		valid = c.version > 0 && c.intervalMillis > 0
	case flagGoodbye:
		c.reason, c.text = reason(r.ReadUint8()), r.ReadString()
	case flagPing:
		c.stamp, c.rttMicros = r.ReadUint32(), r.ReadUint32()
	case flagPong:
		c.stamp = r.ReadUint32()
	case flagCall:
		c.id, c.route.Class, c.route.Flag = r.ReadUint32(), r.ReadUint8(), r.ReadUint8()
		c.content = r.View(r.Len())
	case flagReply:
		c.id = r.ReadUint32()
		c.content = r.View(r.Len())
	case flagFailure:
		c.id, c.reason, c.text = r.ReadUint32(), reason(r.ReadUint8()), r.ReadString()
	case flagCancel:
		c.id = r.ReadUint32()
	case flagAck:
		c.route.Class, c.route.Flag, c.id = r.ReadUint8(), r.ReadUint8(), r.ReadUint32()
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("peer: control message %d: %w", m.Flag, err)
	}
	if !valid {
		return fmt.Errorf("peer: control message %d: %w: its mark, version or interval is impossible", m.Flag, message.ErrMalformed)
	}
	return nil
}
