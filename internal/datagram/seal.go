package datagram

import (
	"crypto/subtle"
	"encoding/binary"
	"math"
)

// MaxSize is the most bytes of a datagram. Every path that the internet has carries that many.
const MaxSize = 1200

const (
	idSize     = 4
	numberSize = 4
	// maxNumber leaves room to double a number; see [OrderOf].
	maxNumber = math.MaxInt32
	// replayWindow is how many numbers an Opener remembers, from the newest down.
	replayWindow = 32
)

// Keys are what a server tells a client on the stream, for that connection alone.
type Keys struct {
	// ID starts each of the client's datagrams, so that the server finds its keys from any address.
	ID       uint32
	Up, Down Key
	// Plain is for a transport that has encryption of its own. The text is then left as it is, and
	// the tag is the start of the key, which shows whose datagram it is.
	Plain bool
}

// direction is what the two ends of one direction have in common.
type direction struct {
	id     []byte // what starts each datagram, if anything
	cipher *aead  // or nil
	token  [tagSize]byte
	number uint32 // of the last datagram that was sealed or opened; the first is 1
}

func (k *Keys) direction(up bool) direction {
	var d direction
	key := &k.Down
	if up {
		key = &k.Up
		d.id = binary.LittleEndian.AppendUint32(nil, k.ID)
	}
	if k.Plain {
		copy(d.token[:], key[:])
	} else {
		d.cipher = newAEAD(key)
	}
	return d
}

// Number returns the number of the last datagram, or 0.
func (d *direction) Number() uint32 { return d.number }

// nonceOf is a datagram's number. No number is sealed twice, and no key serves two directions or
// two connections, so no key meets a nonce twice.
func nonceOf(number uint32) (nonce [nonceSize]byte) {
	binary.BigEndian.PutUint32(nonce[nonceSize-4:], number)
	return nonce
}

// Sealer makes the datagrams of one direction. It is for one goroutine at a time.
type Sealer struct{ direction }

// Opener checks the datagrams of one direction. It is for one goroutine at a time.
type Opener struct {
	direction
	newest uint32
	opened uint32 // bit i is set if the number newest - i has been opened
}

// Newest returns the highest number that has been opened, or 0.
func (o *Opener) Newest() uint32 { return o.newest }

// ForServer returns the server's ends of the two directions.
func (k *Keys) ForServer() (Sealer, Opener) {
	return Sealer{k.direction(false)}, Opener{direction: k.direction(true)}
}

// ForClient returns the client's ends of the two directions.
func (k *Keys) ForClient() (Sealer, Opener) {
	return Sealer{k.direction(true)}, Opener{direction: k.direction(false)}
}

// Seal appends a datagram whose text is head and then body. Once the numbers have run out, which
// takes a year of play, it appends nothing.
func (s *Sealer) Seal(dst, head, body []byte) []byte {
	if s.number == maxNumber {
		return dst
	}
	s.number++
	start := len(dst)
	dst = append(dst, s.id...)
	dst = binary.LittleEndian.AppendUint32(dst, s.number)
	textStart := len(dst)
	dst = append(dst, head...)
	dst = append(dst, body...)
	if s.cipher == nil {
		return append(dst, s.token[:]...)
	}
	nonce := nonceOf(s.number)
	return append(dst, s.cipher.seal(&nonce, dst[start:textStart], dst[textStart:])...)
}

// Open returns the text of a datagram, which it decrypts in place. It refuses one that is too
// large, forged or altered, and a replay. Networks reorder, so it accepts a late one, unless that
// is too late to be told from a replay.
func (o *Opener) Open(datagram []byte) (text []byte, ok bool) {
	textStart, textEnd := len(o.id)+numberSize, len(datagram)-tagSize
	if len(datagram) > MaxSize || textEnd < textStart {
		return nil, false
	}
	header, text, tag := datagram[:textStart], datagram[textStart:textEnd], datagram[textEnd:]
	number := binary.LittleEndian.Uint32(header[len(o.id):])
	if !o.isUnused(number) {
		return nil, false
	}
	if o.cipher == nil {
		ok = subtle.ConstantTimeCompare(tag, o.token[:]) == 1
	} else {
		nonce := nonceOf(number)
		ok = o.cipher.open(&nonce, header, text, tag)
	}
	if !ok {
		return nil, false
	}
	o.number = number
	if number > o.newest {
		o.opened <<= number - o.newest
		o.newest = number
	}
	o.opened |= 1 << (o.newest - number)
	return text, true
}

func (o *Opener) isUnused(number uint32) bool {
	if number > o.newest {
		return number <= maxNumber
	}
	age := o.newest - number
	return number > 0 && age < replayWindow && o.opened&(1<<age) == 0
}

// IDOf returns the ID that starts a client's datagram, or 0, which no client has.
func IDOf(datagram []byte) uint32 {
	if len(datagram) < idSize {
		return 0
	}
	return binary.LittleEndian.Uint32(datagram)
}

// An unreliable message goes on the stream when it cannot go in a datagram, and must still not be
// handled after a newer one. So each has an order, and one below the last of its type is dropped.

// OrderOf returns the order of the messages in the datagram with that number.
func OrderOf(number uint32) uint32 { return 2 * number }

// OrderAfter returns the order of a message that goes on the stream after that datagram.
func OrderAfter(number uint32) uint32 { return 2*number + 1 }
