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

	// MaxQueue is how many bytes of received frames may wait for the application, 4 MiB by
	// default. Each frame counts 256 bytes more than its payload or text. When the queue
	// is full, frames are dropped and counted in [Stats.Overflow]; FairShare says whose.
	// An empty queue takes any frame. On a server, keep MaxQueue a few times MaxDatagram.
	MaxQueue int

	// The remaining fields are for servers. A negative number turns a limit off.

	// FairShare keeps one player's flood from delaying the others' frames. At most this
	// many bytes of one player's frames wait ahead of a later frame from another player,
	// and the rest move back. When the queue is full, the player with the most waiting
	// loses frames first. The default is MaxQueue/512, but at most 8 KiB. With FairShare
	// off, events come strictly in the order of arrival.
	FairShare int

	// SendRate keeps one player from making the server send a flood. It is how many
	// datagrams a second one player's texts may cause, with bursts of up to eight seconds'
	// worth. The default is 1,000. A text counts one for each receiver, but at least 16,
	// so in a full room a player can send 62 lines at once and then 7 a second. Separate
	// budgets of the same size cover a player's repeated logins, its probes, and each
	// host's new logins. Frames over budget are dropped and counted in [Stats.Throttled].
	SendRate int

	// LoginRate is like SendRate, for the datagrams that all new logins together cause.
	// The default is 4,000, which lets a whole room join at once. A login counts three for
	// each player in the room (a roster entry, and the notices of its arrival and its
	// departure), but at least 48. A refusal counts 16, against a separate budget of the
	// same size. A login over budget gets no answer, and the client repeats it.
	LoginRate int

	// MaxPerHost is how many players may share a public IPv4 address or an IPv6 /64
	// network. The default is half of MaxPlayers, but at least 4 and at most 16. For a
	// loopback, private or link-local address, each port counts as a host of its own.
	// Turning MaxPerHost off does the same for every address, which a server behind a
	// proxy needs.
	MaxPerHost int

	// Allowance keeps a login with a forged source address from aiming the game's traffic
	// at that address. Until its players have answered a probe, a host is sent one roster
	// and at most this many further bytes, 4 KiB by default. Each datagram counts 48 bytes
	// extra for its headers. The server probes when half of the allowance is used, and
	// holds what does not fit until the answer comes.
	Allowance int

	// MaxHeld limits the memory for datagrams that Allowance holds back, 32 MiB by
	// default. Half of it is shared, and the other half is reserved in equal parts for the
	// 128 players. One player may have 4,096 datagrams held, or MaxHeld/8192 if that is
	// more. The rest are dropped and counted in [Stats.Withheld].
	//
	// MaxHeld also limits what may wait for Hooks: MaxHeld/128 bytes of text for each
	// player, and MaxHeld/32768 logins.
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

// setting gives a zero field its default, and checks the field's range.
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
	Read uint64 // every datagram read, including those that the next seven fields count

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
