package wire

import (
	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/inline"
	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/message"
	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/short"
)

// Names of up to maxName bytes are moved in pieces of fixed size, with no call.
const maxName = short.MaxName

// AppendString appends s with a uvarint count before it.
func AppendString(dst []byte, s string) []byte { return short.AppendString(dst, s) }

// Strings reads the strings of a list so that many share one allocation, of at
// most 384 bytes. The zero value is ready to use.
type Strings struct {
	text    [384]byte
	size    int
	count   int
	targets [32]*string
	ends    [32]uint16
}

// Read reads a string as r.ReadString does, where r is a Reader of data, and
// reports whether it could. It may not set *target until [Strings.Flush].
func (s *Strings) Read(r *message.Reader, data []byte, target *string) bool {
	return inline.Call(func() bool {
		left := r.Len()
		if left <= maxName || data[len(data)-left] > maxName {
			return s.readOther(r, target)
		}
		at := len(data) - left
		b := (*[1 + maxName]byte)(data[at : at+1+maxName])
		r.View(1 + int(b[0]))
		s.makeRoom(maxName)
		*(*[maxName]byte)(s.text[s.size : s.size+maxName]) = [maxName]byte(b[1:])
		s.add(target, int(b[0]))
		return true
	})
}

func (s *Strings) readOther(r *message.Reader, target *string) bool {
	b := r.View(r.ReadCount(1))
	if alone := s.count == 0 && r.Len() == 0; alone || len(b) > len(s.text)/3 {
		*target = string(b)
	} else {
		s.makeRoom(len(b))
		s.add(target, copy(s.text[s.size:], b))
	}
	return r.Err() == nil
}

func (s *Strings) makeRoom(n int) {
	if s.count == len(s.targets) || s.size+n > len(s.text) {
		s.flush()
	}
}

func (s *Strings) add(target *string, n int) {
	size, count := s.size+n, s.count
	s.targets[count], s.ends[count] = target, uint16(size)
	s.size, s.count = size, count+1
}

// Flush sets the strings that have been read.
func (s *Strings) Flush() {
	if s.count > 0 {
		s.flush()
	}
}

// flush stays out of line to keep the loops that call Read small.
//
//go:noinline
func (s *Strings) flush() {
	text, start := string(s.text[:s.size]), uint16(0)
	for i, end := range s.ends[:s.count] {
		*s.targets[i], start = text[start:end], end
	}
	s.size, s.count = 0, 0
}
