package session

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gamewire/gamewire/frame"
)

const (
	idCount = 128

	longestText     = 4 + frame.MaxTextLen // the longest frame that the rules send
	longestDatagram = 65507                // the most that UDP carries over IPv4
)

// Config holds the limits of a [Server] or a [Client]. A zero field means its
// default. The two sides need not agree.
type Config struct {
	// ProbeInterval is how long a peer may be silent before it is probed, and the
	// time between probes: from 1 ms to 24 h, and 5 s by default.
	ProbeInterval time.Duration

	// MaxMissed is how many probes a peer may leave unanswered. Its session ends
	// one interval after the last: from 1 to 255, and 3 by default.
	MaxMissed int

	// MaxPlayers is how many players a server admits: 128 by default and at most.
	MaxPlayers int

	// MaxDatagram is the size in bytes past which a datagram is neither sent nor
	// accepted: from 259 to 65,507, which is the default.
	MaxDatagram int

	// MaxQueue is how many bytes of received frames may wait for the
	// application, 4 MiB by default. Each frame counts 256 bytes more than its
	// payload or text. One that does not fit is dropped, unless no other waits.
	MaxQueue int
}

// complete returns c with its defaults filled in.
func (c Config) complete() (Config, error) {
	err := errors.Join(
		setting("ProbeInterval", &c.ProbeInterval, 5*time.Second, time.Millisecond, 24*time.Hour),
		setting("MaxMissed", &c.MaxMissed, 3, 1, math.MaxUint8),
		setting("MaxPlayers", &c.MaxPlayers, idCount, 1, idCount),
		setting("MaxDatagram", &c.MaxDatagram, longestDatagram, longestText, longestDatagram),
		setting("MaxQueue", &c.MaxQueue, 4<<20, 1, math.MaxInt),
	)
	return c, err
}

func setting[T int | time.Duration](name string, field *T, standard, least, most T) error {
	*field = cmp.Or(*field, standard)
	if *field < least || *field > most {
		return fmt.Errorf("session: %s of %v is outside %v to %v", name, *field, least, most)
	}
	return nil
}

// Stats counts datagrams since a [Server] or a [Client] started.
type Stats struct {
	Read uint64 // every datagram, those that the next five fields count included

	Malformed uint64 // dropped: not a frame
	Oversize  uint64 // dropped: over Config.MaxDatagram
	Ignored   uint64 // dropped: from a stranger, under another's ID, or meant for the other side
	Overflow  uint64 // dropped: over Config.MaxQueue
	Refused   uint64 // logins that a server refused

	ReadErrors  uint64 // failed reads, such as those that report an ICMP error
	WriteErrors uint64 // datagrams that the socket did not take
}
