package stream

import (
	"cmp"
	"log/slog"
	"math"
	"time"

	"github.com/gamewire/gamewire/message"
)

// Config holds the limits of [Serve]. The zero value is safe on the open internet.
// In every field, zero means the default and a negative value means no limit.
type Config struct {
	// MaxConns is how many connections may be open at once. Any further one is refused as
	// soon as it is accepted, so that its player can try elsewhere instead of waiting.
	// These refusals are logged, and package peer tells the player why. The default is 10,000.
	MaxConns int
	// MaxConnsPerAddress is the same for one IPv4 address or IPv6 /64 network, so that one
	// host cannot take every place. Loopback and private addresses are exempt, and so is
	// 100.64.0.0/10. Turn it off if players come through a proxy that has a public address.
	// The default is 256.
	MaxConnsPerAddress int
	// MaxMemory limits the buffers of all connections together: their send queues, and the
	// messages that are still arriving. Past it, the peers that have held the most for the
	// longest without progress are dropped with [ErrSlowPeer]. A broadcast counts once for each
	// receiver. The default is 256 MiB, or 64 times the larger of MaxQueue and MaxReadSize if
	// that is more. docs/limits.md derives the bound for a whole server.
	MaxMemory int

	// IdleTimeout is how long the handler's reads may wait for a whole message before they
	// fail with [ErrIdle]. That covers a silent peer, a message sent a byte at a time, and
	// a stalled TLS handshake. If a [PacketReader] or a batch reader reads from the Conn,
	// each of its packets counts as a message. If other code calls [Conn.Read], each byte
	// does. The default is 60 seconds.
	IdleTimeout time.Duration
	// ReadRate is how many bytes a second are read from one peer, with bursts of up to one
	// second's worth. A peer that sends faster is slowed down, and loses no data. The
	// default is 256 KiB.
	ReadRate int
	// MaxReadSize limits the content of a message that is read, as
	// [Conn.SetMaxSize] does. A [PacketReader] made on the Conn starts with the
	// same limit. The default is 64 KiB.
	MaxReadSize int

	// MaxSendSize limits the content of a message that is sent, as [Conn.SetMaxSendSize]
	// does. Package peer tells its clients, which then read as much. The default is 1 MiB.
	MaxSendSize int
	// MaxQueue limits the bytes that wait to be sent to one peer, as [Conn.SetMaxQueue]
	// does. The default is 4 MiB, or four times MaxSendSize if that is more.
	MaxQueue int
	// SendTimeout is how long a peer may take no byte while data waits for it, as with
	// [Conn.SetSendTimeout]. The default is 10 seconds.
	SendTimeout time.Duration

	// GracePeriod is how long a handler can still send after its reads have started to
	// fail with [ErrIdle] or [ErrShutdown]. Then its Conn is closed, so that a handler
	// that never reads gets an error too. The default is 2 seconds.
	GracePeriod time.Duration

	// Logger gets panics and accept errors at level Error, handlers' errors and
	// refused connections at Warn, idle and slow peers at Info, and ordinary
	// disconnects at Debug. Of each kind of line, it gets at most 10 in 10 seconds.
	// The default is [slog.Default].
	Logger *slog.Logger
}

// resolved returns c with its defaults filled in, and a huge value for each limit that
// is turned off. The exception is ReadRate, which is then 0.
func (c Config) resolved() Config {
	c.MaxConns = limit(c.MaxConns, 10_000, math.MaxInt)
	c.MaxConnsPerAddress = limit(c.MaxConnsPerAddress, 256, math.MaxInt)
	c.IdleTimeout = min(limit(c.IdleTimeout, time.Minute, forever), forever)
	c.ReadRate = limit(c.ReadRate, 256<<10, 0)
	// The defaults for queues and memory make room for the largest messages that are allowed.
	c.MaxQueue = cmp.Or(c.MaxQueue, max(defaultMaxQueue, times(4, c.MaxSendSize)))
	c.MaxMemory = limit(c.MaxMemory, times(64, max(defaultMaxQueue, c.MaxQueue, c.MaxReadSize)), math.MaxInt)
	c.MaxQueue = limit(c.MaxQueue, defaultMaxQueue, math.MaxInt)
	c.MaxReadSize = limit(c.MaxReadSize, 64<<10, math.MaxInt)
	c.MaxSendSize = limit(c.MaxSendSize, message.DefaultMaxSize, math.MaxInt)
	c.SendTimeout = limit(c.SendTimeout, defaultSendTimeout, forever)
	c.GracePeriod = limit(c.GracePeriod, 2*time.Second, forever)
	if c.Logger == nil {
		c.Logger = slog.Default()
	}
	return c
}

// times returns n times a size without overflow, or zero if the size is negative.
func times(n, size int) int { return n * min(max(size, 0), math.MaxInt/n) }

func limit[T int | time.Duration](value, byDefault, none T) T {
	switch {
	case value == 0:
		return byDefault
	case value < 0:
		return none
	}
	return value
}
