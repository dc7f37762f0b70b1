package stream

import (
	"log/slog"
	"math"
	"time"

	"github.com/gamewire/gamewire/message"
)

// Config holds the limits of [Serve]. The zero value is safe on the open internet.
// In every field, zero means the default and a negative value means no limit.
type Config struct {
	// MaxConns is how many connections may be open at once. One more is closed as
	// soon as it is accepted, so that its player can try elsewhere and need not
	// wait, and the refusals are logged. The default is 10,000.
	MaxConns int
	// MaxConnsPerAddress is the same for one IPv4 address or IPv6 /64 network, so
	// that one host cannot take every place. Loopback and private addresses are
	// exempt; behind a proxy that has a public one, turn it off. The default is 256.
	MaxConnsPerAddress int

	// IdleTimeout is how long the handler may wait in reads for a whole message,
	// after which they fail with [ErrIdle]. That covers silence, a message sent a
	// byte at a time, and a stalled TLS handshake. The packets of a [PacketReader]
	// or a batch reader on the Conn count as messages; for any other caller of
	// [Conn.Read], every byte does. The default is 60 seconds.
	IdleTimeout time.Duration
	// ReadRate is how many bytes a second are read from one peer, which may save
	// up one second's worth. A faster peer is read more slowly, and loses nothing.
	// The default is 256 KiB.
	ReadRate int
	// MaxReadSize limits the content of a message that is read, as
	// [Conn.SetMaxSize] does. A [PacketReader] made on the Conn starts with the
	// same limit. The default is 64 KiB.
	MaxReadSize int

	// MaxSendSize is as for [Conn.SetMaxSendSize]. The default is 1 MiB.
	MaxSendSize int
	// MaxQueue is as for [Conn.SetMaxQueue]. The default is 4 MiB.
	MaxQueue int
	// SendTimeout is as for [Conn.SetSendTimeout]. The default is 10 seconds.
	SendTimeout time.Duration

	// GracePeriod is how long a handler can still send once its reads have ended
	// with [ErrIdle] or [ErrShutdown]. Then its Conn is closed, which stops a
	// handler that only sends. The default is 2 seconds.
	GracePeriod time.Duration

	// Logger gets panics and accept errors at level Error, handlers' errors and
	// refused connections at Warn, idle and slow peers at Info, and ordinary
	// disconnects at Debug. The default is [slog.Default].
	Logger *slog.Logger
}

// resolved returns c with a real value in each limit, except that ReadRate is 0 for none.
func (c Config) resolved() Config {
	c.MaxConns = limit(c.MaxConns, 10_000, math.MaxInt)
	c.MaxConnsPerAddress = limit(c.MaxConnsPerAddress, 256, math.MaxInt)
	c.IdleTimeout = min(limit(c.IdleTimeout, time.Minute, forever), forever)
	c.ReadRate = limit(c.ReadRate, 256<<10, 0)
	c.MaxReadSize = limit(c.MaxReadSize, 64<<10, math.MaxInt)
	c.MaxSendSize = limit(c.MaxSendSize, message.DefaultMaxSize, math.MaxInt)
	c.MaxQueue = limit(c.MaxQueue, defaultMaxQueue, math.MaxInt)
	c.SendTimeout = limit(c.SendTimeout, defaultSendTimeout, forever)
	c.GracePeriod = limit(c.GracePeriod, 2*time.Second, forever)
	if c.Logger == nil {
		c.Logger = slog.Default()
	}
	return c
}

func limit[T int | time.Duration](value, byDefault, none T) T {
	switch {
	case value == 0:
		return byDefault
	case value < 0:
		return none
	}
	return value
}
