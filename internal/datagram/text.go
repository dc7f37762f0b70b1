package datagram

import (
	"encoding/binary"
	"iter"
	"math"
	"time"

	"github.com/gamewire/gamewire/message"
)

// A datagram's text is a head, and then messages in a short form. A client's head is a Report. A
// server's is one byte, which says which piece of the messages follows.

const (
	reportSize = 5
	// MaxUp is the most bytes of messages in a client's datagram.
	MaxUp = MaxSize - idSize - numberSize - reportSize - tagSize
	// MaxPiece is the most bytes of messages in a server's datagram.
	MaxPiece = MaxSize - numberSize - 1 - tagSize
	// MaxPieces is how many datagrams one set of messages may take. Losing any loses them all.
	MaxPieces = 4
	// MaxHeaderSize is the most that the short form adds to a content that fits those pieces.
	MaxHeaderSize = 4
)

// AppendMessage appends m in the short form: its Class, its Flag, a uvarint size and the content.
func AppendMessage(dst []byte, m message.Message) []byte {
	dst = append(dst, m.Class, m.Flag)
	dst = binary.AppendUvarint(dst, uint64(len(m.Content)))
	return append(dst, m.Content...)
}

// Messages yields views of the messages in b. It stops at one that is cut short.
func Messages(b []byte) iter.Seq[message.Message] {
	return func(yield func(message.Message) bool) {
		var r message.Reader
		r.Reset(b)
		for r.Len() > 0 {
			m := message.Message{Class: r.ReadUint8(), Flag: r.ReadUint8()}
			m.Content = r.View(r.ReadCount(1))
			if r.Err() != nil || !yield(m) {
				return
			}
		}
	}
}

// Report tells a server which of its datagrams have arrived.
type Report struct {
	Newest uint16 // the low bits of the highest number
	Count  uint16 // how many have arrived, modulo 2^16
	// Delay is how long ago that one arrived. It is sent in milliseconds, up to MaxDelay.
	Delay time.Duration
}

// MaxDelay stands for that long or longer.
const MaxDelay = 255 * time.Millisecond

// Head returns the bytes of r.
func (r Report) Head() (head [reportSize]byte) {
	binary.LittleEndian.PutUint16(head[0:], r.Newest)
	binary.LittleEndian.PutUint16(head[2:], r.Count)
	head[4] = byte(min(r.Delay, MaxDelay).Milliseconds())
	return head
}

// CutReport splits the text of a client's datagram.
func CutReport(text []byte) (r Report, messages []byte, ok bool) {
	if len(text) < reportSize {
		return r, nil, false
	}
	r.Newest = binary.LittleEndian.Uint16(text[0:])
	r.Count = binary.LittleEndian.Uint16(text[2:])
	r.Delay = time.Duration(text[4]) * time.Millisecond
	return r, text[reportSize:], true
}

// morePieces is set in the head of each piece but the last. The other bits are its index.
const morePieces = 0x80

// Pieces yields the head and the body of each datagram that carries messages.
func Pieces(messages []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		index := byte(0)
		for ; len(messages) > MaxPiece; index++ {
			if !yield(index|morePieces, messages[:MaxPiece]) {
				return
			}
			messages = messages[MaxPiece:]
		}
		yield(index, messages)
	}
}

// Joiner puts pieces together, in whatever order they come. It keeps one unfinished set of them,
// which a newer set replaces.
type Joiner struct {
	joined  [MaxPieces * MaxPiece]byte
	size    int    // of the messages, once the last piece has come
	first   uint32 // the number of the first piece
	missing uint8  // a bit for each index that may still come
}

// Add takes the text of a server's datagram. If that completes some messages, it returns them.
// They are a view of text, or else valid until the next call.
func (j *Joiner) Add(number uint32, text []byte) (messages []byte, complete bool) {
	if len(text) == 0 {
		return nil, false
	}
	head, piece := text[0], text[1:]
	if head == 0 {
		return piece, true
	}
	index, isLast := uint32(head&^morePieces), head&morePieces == 0
	if index >= MaxPieces || index >= number || !isLast && len(piece) != MaxPiece {
		return nil, false
	}
	first := number - index
	if first > j.first {
		j.first = first
		j.missing = math.MaxUint8
	}
	if first < j.first || j.missing&(1<<index) == 0 {
		return nil, false
	}
	start := int(index) * MaxPiece
	copy(j.joined[start:], piece)
	j.missing &^= 1 << index
	if isLast {
		j.missing &= 1<<index - 1
		j.size = start + len(piece)
	}
	if j.missing != 0 {
		return nil, false
	}
	return j.joined[:j.size], true
}
