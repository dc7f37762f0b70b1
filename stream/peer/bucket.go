package peer

import "time"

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

// spend takes n from the bucket, or gives it back if n is negative.
func (b *bucket) spend(n int64) {
	if b.spent == 0 && n > 0 {
		b.at = time.Now()
	}
	b.spent = max(b.spent+n, 0)
}
