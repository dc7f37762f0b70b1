// Package short appends strings, fast for the names of a few bytes that most are.
// A call to copy one costs more than the fields around it, mainly by mispredicting
// its length, so names are moved in pieces of fixed size.
package short

import (
	"encoding/binary"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/inline"
)

// MaxName is the length of the longest string that is moved in pieces.
const MaxName = 16

// AppendString appends s with a uvarint count before it.
func AppendString(dst []byte, s string) []byte {
	return inline.Call(func() []byte {
		n, at := len(s), len(dst)
		if n < 4 || n > MaxName || cap(dst)-at < MaxName+4 {
			if dst = binary.AppendUvarint(dst, uint64(n)); n == 0 {
				return dst
			}
			return append(dst, s...)
		}
		// Four overlapping pieces cover any such length. The masks only spare bounds checks.
		b, step := (*[MaxName + 4]byte)(dst[at:at+MaxName+4]), n>>3<<2
		b[0] = byte(n)
		move(b[1:], s[:4])
		move(b[1+step&15:], s[step:step+4])
		move(b[1+(n-4-step)&15:], s[n-4-step:n-step])
		move(b[1+(n-4)&15:], s[n-4:n])
		return dst[:at+1+n]
	})
}

func move(dst []byte, piece string) {
	binary.LittleEndian.PutUint32(dst, uint32(piece[0])|uint32(piece[1])<<8|uint32(piece[2])<<16|uint32(piece[3])<<24)
}
