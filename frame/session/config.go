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

	// unlimited stands for a limit that is turned off, in a completed Config.
	unlimited = math.MaxInt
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
	// payload or text. One that does not fit is dropped, unless no other waits or
	// FairShare makes room. On a server, keep it a few times MaxDatagram.
	MaxQueue int

	// The remaining fields are for servers. A negative number turns a limit off.

	// FairShare is how many bytes of one player's frames may wait ahead of a
	// later frame from another: by default MaxQueue/512, and at most 8 KiB. The
	// rest of that player's frames wait their turn behind it. When the queue is
	// full, they are dropped first, starting with the player who has the most.
	// With FairShare off, the queue is strictly first come, first served.
	FairShare int

	// SendRate is how many datagrams a second one player's texts may make the
	// server send: 1,000 by default, and eight seconds' worth at once. A text
	// counts one for each receiver and at least 16, so in a full room a player can
	// send 62 lines in a burst and then 7 a second. A player's repeated logins,
	// its probes, and a host's new logins each have a budget of the same size.
	// Frames over budget are dropped and counted in [Stats.Throttled].
	SendRate int

	// LoginRate is like SendRate, for all new logins together: 4,000 by default,
	// which lets a whole room join at once. A login counts three for each player
	// (the roster, and news of the arrival and the departure) and at least 48.
	// Refusals count 16, in a budget of the same size. A login over budget gets no
	// answer, and the client repeats it.
	LoginRate int

	// MaxPerHost is how many players may share a public IPv4 address or an IPv6
	// /64: by default half of MaxPlayers, but from 4 to 16. Loopback, private and
	// link-local addresses are exempt: each of their ports counts as a host. Turn
	// it off behind a proxy, and the same goes for every address.
	MaxPerHost int

	// Allowance is how many bytes a host is sent, beyond one roster, for players
	// that have not yet answered a probe: 4 KiB by default. Each datagram counts
	// 48 bytes of headers. The server probes when half is spent, and holds what
	// does not fit until the answer comes. So a login with a forged source address
	// does not aim the game's traffic at that address.
	Allowance int

	// MaxHeld is how many bytes may be held for players that have yet to answer a
	// probe, 32 MiB by default. Half is open to any of them, and half is reserved
	// in 128 equal parts. One player may have 4,096 datagrams held, or one for each
	// 8 KiB if that is more. MaxHeld also bounds the work that waits for Hooks:
	// MaxHeld/128 bytes of text for each player, and one login for each 32 KiB.
	MaxHeld int

	// Hooks let the application refuse logins and veto texts. Nil allows all.
	Hooks *Hooks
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
	c.FairShare = limit(c.FairShare, min(max(c.MaxQueue/512, 1), 8<<10))
	c.SendRate = limit(c.SendRate, 1000)
	c.LoginRate = limit(c.LoginRate, 4000)
	c.MaxPerHost = limit(c.MaxPerHost, min(max(c.MaxPlayers/2, 4), householdSize))
	c.Allowance = limit(c.Allowance, 4<<10)
	c.MaxHeld = limit(c.MaxHeld, 32<<20)
	return c, err
}

func setting[T int | time.Duration](name string, field *T, standard, least, most T) error {
	*field = cmp.Or(*field, standard)
	if *field < least || *field > most {
		return fmt.Errorf("session: %s of %v is outside %v to %v", name, *field, least, most)
	}
	return nil
}

// limit returns the value of a limit that can be turned off.
func limit(field, standard int) int {
	if field < 0 {
		return unlimited
	}
	return cmp.Or(field, standard)
}

// Stats counts datagrams since a [Server] or a [Client] started.
type Stats struct {
	Read uint64 // every datagram, those that the next seven fields count included

	Malformed uint64 // dropped: not a frame
	Oversize  uint64 // dropped: over Config.MaxDatagram
	Ignored   uint64 // dropped: from a stranger, under another's ID, or meant for the other side
	Overflow  uint64 // dropped: no room in the event queue, or to wait for a hook
	Refused   uint64 // logins that a server refused
	Throttled uint64 // dropped: over Config.SendRate or Config.LoginRate
	Vetoed    uint64 // dropped: texts that Hooks.AllowText refused, or had not allowed when the session ended

	ReadErrors  uint64 // failed reads, such as those that report an ICMP error
	WriteErrors uint64 // datagrams that the socket did not take
	Withheld    uint64 // datagrams never sent, because their receiver did not answer a probe in time
}
