package pool

import "sync"

// maxScratch keeps the buffer of a rare huge message out of the pool.
const maxScratch = 1 << 20

var scratches = sync.Pool{New: func() any { return new([]byte) }}

// GetScratch returns an empty slice to append to, for output whose size is not known
// in advance. Give it back with [PutScratch].
func GetScratch() *[]byte { return scratches.Get().(*[]byte) }

// PutScratch gives scratch back. used is the result of appending to it, so that any
// memory that the appends allocated serves the next caller.
func PutScratch(scratch *[]byte, used []byte) {
	if len(used) <= maxScratch {
		*scratch = used[:0]
	}
	scratches.Put(scratch)
}
