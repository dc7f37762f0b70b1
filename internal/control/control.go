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

	Datagrams     = 20
	DatagramState = 21
	Challenge     = 22
	Proof         = 23
	After         = 24
	Unreliable    = 25
	AfterInput    = 26
)

// Version is the newest version of the control messages. From version 2 on, a client reads
// snapshots of any size, and may delay its Acks. From version 3 on, it reads AfterInput, and its
// Pongs have its clock.
const Version = 3

const (
	helloMark  = "GWIR"
	maxTextLen = 1024
	// MaxFailureSize is the content of the longest control message that holds no reply: an
	// ID, a reason, and a text with its length.
	MaxFailureSize = 4 + 1 + 2 + maxTextLen
)

// The bits of a Hello's Features, by which a client asks for a session that can resume, and for
// datagrams of either kind.
const (
	CanResume = 1 << iota
	CanUDP
	CanWebTransport
)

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
	ID      uint32 // of a call, or of a client's datagrams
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

	// Clock is in milliseconds, or 0 if there is none. A Pong has the client's clock, and a Ping
	// what must be added to that to give the server's.
	Clock float64

	Port                       uint32
	Keys, URL, CertificateHash string
	Up                         uint8
	Token                      [8]byte
	Order, LastInput           uint32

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
		m.walkPingEnd(c)
	case Pong:
		c.name("Pong")
		c.uint32("Stamp", &m.Stamp)
		m.walkPingEnd(c)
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
	default:
		m.walkDatagrams(c)
	}
}

// walkDatagrams is walk for the messages that serve datagrams and prediction.
func (m *Message) walkDatagrams(c *coder) {
	switch m.Flag {
	case Datagrams:
		c.name("Datagrams")
		c.uint32("ID", &m.ID)
		c.uint32("Port", &m.Port)
		c.counted("Keys", KindSecret, &m.Keys)
		c.counted("URL", KindText, &m.URL)
		c.counted("CertificateHash", KindBytes, &m.CertificateHash)
	case DatagramState:
		c.name("DatagramState")
		c.uint8("Up", &m.Up)
	case Challenge:
		c.name("Challenge")
		c.array("Token", KindBytes, m.Token[:])
	case Proof:
		c.name("Proof")
		c.array("Token", KindBytes, m.Token[:])
	case After:
		c.name("After")
		c.route(&m.Route)
		c.uint32("Seq", &m.Seq)
	case Unreliable:
		c.name("Unreliable")
		c.uint32("Order", &m.Order)
		c.route(&m.Route)
		c.rest(&m.Content)
	case AfterInput:
		c.name("AfterInput")
		c.uint32("LastInput", &m.LastInput)
		c.route(&m.Route)
		c.rest(&m.Content)
	}
}

// walkPingEnd is walk for what a Ping and a Pong may end with.
func (m *Message) walkPingEnd(c *coder) {
	m.HasReceived = c.optional(4, m.HasReceived || m.Clock != 0)
	if m.HasReceived {
		c.uint32("Received", &m.Received)
	}
	if c.optional(8, m.Clock != 0) {
		c.float64("Clock", &m.Clock)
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
