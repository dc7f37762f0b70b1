package peer

import (
	"sync"
	"sync/atomic"
	"time"
)

// rate is how fast something may be spent, and how much of it at once.
type rate struct{ perSecond, burst int64 }

// bucket is a token bucket that may go into debt, since the cost of work is often known
// only afterwards. The zero value is full.
type bucket struct {
	spent int64
	at    time.Time // when spent was last reduced
}

// left returns how much may be spent now. It is negative while the bucket is in debt.
func (b *bucket) left(r rate) int64 {
	if b.spent > 0 { // so a full bucket does not read the clock
		now := time.Now()
		earned := min(now.Sub(b.at).Seconds()*float64(r.perSecond), float64(b.spent))
		if earned >= 1 {
			b.spent -= int64(earned)
			b.at = now
		}
	}
	return r.burst - b.spent
}

// hasSome reports whether anything is left. It seldom needs to read the clock.
func (b *bucket) hasSome(r rate) bool { return b.spent < r.burst || b.left(r) > 0 }

// spend takes n from the bucket, or gives it back if n is negative.
func (b *bucket) spend(n int64) {
	if b.spent == 0 && n > 0 {
		b.at = time.Now()
	}
	b.spent = max(b.spent+n, 0)
}

// sharedBucket is a bucket for all of a server's players.
type sharedBucket struct {
	rate rate

	mu     sync.Mutex
	bucket bucket
}

// reserve spends n, unless the bucket is used up.
func (s *sharedBucket) reserve(n int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bucket.left(s.rate) <= 0 {
		return false
	}
	s.bucket.spend(n)
	return true
}

func (s *sharedBucket) spend(n int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bucket.spend(n)
}

// rations are a server's limits on the work that players' messages cause. Each player has a
// small ration of its own, which is enough for ordinary play, and the rest is shared.
type rations struct {
	unlimited bool

	// These are bytes of decoded memory; see tier.
	ownMemory        rate
	dense, inflating sharedBucket
	waitingToInflate atomic.Int32 // players

	// These are bytes that handlers send to the player whose message they handle.
	ownAnswers rate
	answers    sharedBucket

	ownDatagrams rate // bytes
}

// init derives the rations from Config.ReadRate. Lowering that does not lower them, or a
// player could be in debt for minutes.
func (r *rations) init(readRate int) {
	r.unlimited = readRate < 0
	unit := int64(max(limit(readRate, 0), 256<<10))
	r.ownMemory = rate{perSecond: 4 * unit, burst: unit / 4}
	r.dense.rate = rate{perSecond: 512 * unit, burst: 64 * unit}
	r.inflating.rate = rate{perSecond: 256 * unit, burst: 32 * unit}
	r.ownDatagrams = rate{perSecond: unit, burst: unit / 4}
	r.ownAnswers = rate{perSecond: unit / 2, burst: unit / 8}
	r.answers.rate = rate{perSecond: 256 * unit, burst: 16 * unit}
}
