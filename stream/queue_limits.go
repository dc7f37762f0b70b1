package stream

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

const (
	defaultMaxQueue    = 4 << 20
	defaultSendTimeout = 10 * time.Second
)

// sendLimits are the settings of a sendQueue.
type sendLimits struct {
	maxQueue   int
	timeout    time.Duration
	maxSize    int32 // it shares a word with the flags, which keeps an idle Conn under 1 KiB
	maxSizeSet bool  // the user set maxSize, so it no longer follows the read limit
	fromConfig bool  // Serve set the limits, so errors can name the fields of its Config
}

func (l *sendLimits) isOverMaxSize(m message.Message, mode sendMode) bool {
	return len(m.Content) > int(l.maxSize) && mode&(encoded|anySize) == 0
}

// tooLarge returns an error if even an empty queue would not take m, which would have been
// written at offset.
func (l *sendLimits) tooLarge(m message.Message, mode sendMode, offset int64) error {
	var subject, reason, setting string
	size := mode.size(m)
	switch {
	case l.isOverMaxSize(m, mode):
		subject = messageFormat.Subject
		reason = reassembly.OverLimit(uint64(len(m.Content)), int(l.maxSize))
		setting = "MaxSendSize"
	case size > l.maxQueue:
		subject = sendSubject
		reason = fmt.Sprintf("%d bytes are more than the whole queue's limit of %d", size, l.maxQueue)
		setting = "MaxQueue"
	default:
		return nil
	}
	if l.fromConfig {
		reason += "; raise Config." + setting
	}
	return &message.Error{Subject: subject, Offset: offset, Reason: reason, Err: message.ErrTooLarge}
}

func (q *sendQueue) setMaxSize(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.limits.maxSize = int32(reassembly.ClampLimit(n))
	q.limits.maxSizeSet = true
}

// followReadLimit lets a Conn send messages as large as those that it reads, unless
// the user has set a limit for sending.
func (q *sendQueue) followReadLimit(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.limits.maxSizeSet {
		q.limits.maxSize = int32(max(reassembly.ClampLimit(n), message.DefaultMaxSize))
	}
}

func (q *sendQueue) setMaxQueue(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.limits.maxQueue = reassembly.ClampLimit(n)
	q.wake()
}

func (q *sendQueue) setTimeout(d time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.limits.timeout = min(d, forever)
}
