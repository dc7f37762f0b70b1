package peer

import (
	"errors"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/message"
)

// A few bytes can decode to megabytes, and the time goes with the memory. So a server
// rations decoded memory, as it does the bytes that it reads.
//
// A ration for each player would not do: hundreds could spend theirs in the same tick, and
// reconnect for more. Only a small one is a player's own, and the rest is shared. What a
// message needs is not known until it is decoded, so it is tried in up to three tiers, each
// with a higher limit. A message that needs a shared ration waits while that is used up.
type tier uint8

const (
	// tierOwn allows memory in line with the bytes, plus what is left of the player's own
	// ration. Nearly every message fits, and never waits for what others have sent.
	tierOwn tier = iota
	// tierDense is for long lists of small structs. It has a shared ration of its own, so that
	// such a list does not wait behind messages that inflate.
	tierDense
	// tierInflating allows all that a message may take. It counts against the player's own
	// ration too, so that one player cannot use up the shared one.
	tierInflating
)

const (
	freeFactor  = 4   // memory up to this many times a message's bytes is not counted
	freeMemory  = 256 // nor is this much more
	denseFactor = 32

	// maxWaitingToInflate bounds the players who wait for tierInflating. The last of them may
	// wait for half a minute, and more would only pile up.
	maxWaitingToInflate = 512
)

// errMustWait means that a message was not handled, and must be tried again later.
var errMustWait = errors.New("peer: the message must wait")

// decodable is a type T that can be decoded within a limit on its memory.
type decodable[T any] interface {
	// WireDecodeWithin is as for [message.Decodable].
	WireDecodeWithin(content []byte, maxMemory int64) (v T, memory int64, err error)
}

// decodeFromServer decodes with no limit: what a server may send, every client reads.
func decodeFromServer[T decodable[T]](content []byte) (T, error) {
	var zero T
	v, _, err := zero.WireDecodeWithin(content, budget.Unlimited)
	return v, err
}

// sharedBy returns the shared ration of a tier other than tierOwn.
func (r *rations) sharedBy(t tier) *sharedBucket {
	if t == tierDense {
		return &r.dense
	}
	return &r.inflating
}

// decoder rations one player's decoded memory. Only the goroutine that runs the player's
// handlers uses it.
type decoder struct {
	own bucket
	// These are about the next message, if it has had to wait.
	tier        tier // that it has got to
	hadAllOfOwn bool // it was tried with the whole of the player's own ration
	inLine      bool // it counts among rations.waitingToInflate
}

// decodeFromPlayer returns a value and the memory that it takes, or [errMustWait]. After
// that error, the next call must be for the same message.
func decodeFromPlayer[T decodable[T]](d *decoder, r *rations, content []byte) (v T, memory int64, err error) {
	size := int64(len(content))
	if r.unlimited {
		return v.WireDecodeWithin(content, budget.Total(size))
	}
	free := freeFactor*size + freeMemory
	for ; ; d.tier++ {
		allowed, ok := d.reserve(r, size)
		if !ok {
			return v, 0, errMustWait
		}
		v, memory, err = v.WireDecodeWithin(content, allowed)
		counted := max(memory-free, 0)
		if d.tier != tierOwn {
			r.sharedBy(d.tier).spend(counted - allowed) // all of allowed was reserved
		}
		// A try that fails takes less than the next, so the player pays only for the last.
		if err == nil || d.tier == tierInflating || !errors.Is(err, message.ErrTooLarge) {
			if d.tier != tierDense {
				d.own.spend(counted)
			}
			d.tier = tierOwn
			d.leaveLine(r)
			return v, memory, err
		}
	}
}

// reserve returns how much memory the next try at a message of that size may take, or
// reports that the message must wait.
func (d *decoder) reserve(r *rations, size int64) (allowed int64, ok bool) {
	own := r.ownMemory
	left := d.own.left(own)
	if d.tier != tierOwn && !d.hadAllOfOwn && left == own.burst {
		d.tier = tierOwn // it has refilled while a shared ration was used up
	}
	allowed = budget.Total(size)
	switch d.tier {
	case tierOwn:
		d.hadAllOfOwn = left == own.burst
		return min(allowed, freeFactor*size+freeMemory+left), left >= 0
	case tierDense:
		allowed = min(allowed, denseFactor*size+freeMemory)
	}
	return allowed, r.sharedBy(d.tier).reserve(allowed)
}

// mayWait reports whether there is room for the next message to wait.
func (d *decoder) mayWait(r *rations) bool {
	if d.tier != tierInflating || d.inLine {
		return true
	}
	d.inLine = true
	return r.waitingToInflate.Add(1) <= maxWaitingToInflate
}

func (d *decoder) leaveLine(r *rations) {
	if d.inLine {
		d.inLine = false
		r.waitingToInflate.Add(-1)
	}
}
