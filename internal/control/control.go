// Package control defines the control messages of a connection that speaks a declared
// protocol. Package peer sends and reads them, and wiredump shows them. docs/wire-formats.md
// says what each one means.
package control

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/message"
)

// Class is the Class of every control message.
const Class = 255

// The Flags of the control messages.
const (
	Hello       = 1
	Query       = 2
	Fingerprint = 3
	Welcome     = 4
	Goodbye     = 5
	Ping        = 6
	Pong        = 7
	Call        = 8
	Reply       = 9
	Failure     = 10
	Cancel      = 11
	Ack         = 16
	Resume      = 17
	Resumed     = 18
	Leave       = 19
)

// Version is the newest version of the control messages. From version 2 on, a client reads
// snapshots of any size, and may delay its Acks.
const Version = 2

const (
	helloMark  = "GWIR"
	maxTextLen = 1024
	// MaxFailureSize is the content of the longest control message that holds no reply: an
	// ID, a reason, and a text with its length.
	MaxFailureSize = 4 + 1 + 2 + maxTextLen
)

// CanResume is the bit of a Hello's Features by which a client asks for a session that can resume.
const CanResume = 1

// Secret names a session, and proves that a client is its owner.
type Secret [16]byte

// Reason says why a Goodbye or a Failure is sent.
type Reason uint8

// The reasons. NoReason is never sent.
const (
	NoReason Reason = iota
	Kicked
	Idle
	Shutdown
	Incompatible
	BadMessage
	InternalError
	Refused
	NoHandler
	Busy
	Expired
)

// ReasonNames has the name of each reason that is sent, by its number.
var ReasonNames = [...]string{
	Kicked: "Kicked", Idle: "Idle", Shutdown: "Shutdown", Incompatible: "Incompatible", BadMessage: "BadMessage",
	InternalError: "InternalError", Refused: "Refused", NoHandler: "NoHandler", Busy: "Busy", Expired: "Expired",
}

// Message is one control message. Its Flag says which other fields are in use.
type Message struct {
	Flag    uint8
	Version uint8
	Reason  Reason
	Route   message.Route
	ID      uint32 // of a call
	Seq     uint32 // of a snapshot

	Stamp, RoundTripMicros uint32

	SizeLimit, IntervalMillis, Patience uint32
	SendLimit                           uint32 // zero if the server does not say

	Features    uint32
	Credentials string

	WindowMillis uint32 // zero if the session cannot resume
	Secret       Secret
	Received     uint32 // a count of bytes, modulo 2^32
	HasReceived  bool   // a Ping or a Pong has that count

	Digest      [16]byte
	Fingerprint string
	Text        string
	Content     []byte // of a request or a reply; after Parse, a view of the message
}

// walk is the one definition of the messages. It gives c the name of m, and then each of
// its fields in order.
func (m *Message) walk(c *coder) {
	switch m.Flag {
	case Hello:
		c.name("Hello")
		c.mark("Mark", helloMark)
		c.uint8("Version", &m.Version)
		c.array("Digest", KindBytes, m.Digest[:])
		if c.optional(4, m.Features != 0 || m.Credentials != "") {
			c.uint32("Features", &m.Features)
		}
		if c.optional(1, m.Credentials != "") {
			c.counted("Credentials", KindSecret, &m.Credentials)
		}
	case Query:
		c.name("Query")
	case Fingerprint:
		c.name("Fingerprint")
		c.counted("Fingerprint", KindBytes, &m.Fingerprint)
	case Welcome:
		c.name("Welcome")
		c.uint8("Version", &m.Version)
		c.uint32("SizeLimit", &m.SizeLimit)
		c.uint32("IntervalMillis", &m.IntervalMillis)
		c.uint32("Patience", &m.Patience)
		hasSession := m.WindowMillis != 0 || m.Secret != Secret{}
		if c.optional(4, m.SendLimit != 0 || hasSession) {
			c.uint32("SendLimit", &m.SendLimit)
		}
		if c.optional(4+len(m.Secret), hasSession) {
			c.uint32("WindowMillis", &m.WindowMillis)
			c.array("Secret", KindSecret, m.Secret[:])
		}
	case Goodbye:
		c.name("Goodbye")
		c.reason("Reason", &m.Reason)
		c.counted("Text", KindText, &m.Text)
	case Ping:
		c.name("Ping")
		c.uint32("Stamp", &m.Stamp)
		c.uint32("RoundTripMicros", &m.RoundTripMicros)
		m.walkReceived(c)
	case Pong:
		c.name("Pong")
		c.uint32("Stamp", &m.Stamp)
		m.walkReceived(c)
	case Call:
		c.name("Call")
		c.uint32("ID", &m.ID)
		c.route(&m.Route)
		c.rest(&m.Content)
	case Reply:
		c.name("Reply")
		c.uint32("ID", &m.ID)
		c.rest(&m.Content)
	case Failure:
		c.name("Failure")
		c.uint32("ID", &m.ID)
		c.reason("Reason", &m.Reason)
		c.counted("Text", KindText, &m.Text)
	case Cancel:
		c.name("Cancel")
		c.uint32("ID", &m.ID)
	case Ack:
		c.name("Ack")
		c.route(&m.Route)
		c.uint32("Seq", &m.Seq)
	case Resume:
		c.name("Resume")
		c.array("Secret", KindSecret, m.Secret[:])
		c.uint32("Received", &m.Received)
	case Resumed:
		c.name("Resumed")
		c.uint32("Received", &m.Received)
	case Leave:
		c.name("Leave")
	}
}

func (m *Message) walkReceived(c *coder) {
	m.HasReceived = c.optional(4, m.HasReceived)
	if m.HasReceived {
		c.uint32("Received", &m.Received)
	}
}

// AppendContent appends m without a message header. A long Text is cut short.
func (m Message) AppendContent(b []byte) []byte {
	if len(m.Text) > maxTextLen {
		m.Text = strings.ToValidUTF8(m.Text[:maxTextLen], "") // the cut may fall within a character
	}
	c := coder{mode: writing, bytes: b}
	m.walk(&c)
	return c.bytes
}

// Append appends m as a whole message.
func (m Message) Append(b []byte) []byte {
	start := len(b)
	b = append(b, Class, m.Flag, 0, 0, 0, 0)
	b = m.AppendContent(b)
	binary.LittleEndian.PutUint32(b[start+2:], uint32(len(b)-start-message.HeaderLen))
	return b
}

// Parse reads a control message. So that the format can grow, an unknown Flag is no error,
// and neither are bytes after the last field.
func Parse(flag uint8, content []byte) (Message, error) {
	m := Message{Flag: flag}
	c := coder{mode: reading}
	c.in.Reset(content)
	m.walk(&c)
	if err := c.in.Err(); err != nil {
		return m, fmt.Errorf("peer: control message %d: %w", flag, err)
	}
	noVersion := (flag == Hello || flag == Welcome) && m.Version == 0
	if c.wrongMark || noVersion || flag == Welcome && m.IntervalMillis == 0 {
		return m, fmt.Errorf("peer: control message %d: %w: its mark, version or interval is impossible", flag, message.ErrMalformed)
	}
	return m, nil
}

// Describe returns the layout of the message with that Flag. Its Name is empty if there is none.
func Describe(flag uint8) Layout {
	m := Message{Flag: flag}
	c := coder{mode: describing, layout: new(Layout)}
	m.walk(&c)
	return *c.layout
}

// Digest returns the hash of a fingerprint that a Hello carries, so that equal versions need
// not exchange whole fingerprints.
func Digest(fingerprint string) [16]byte {
	sum := sha256.Sum256([]byte(fingerprint))
	return [16]byte(sum[:])
}
