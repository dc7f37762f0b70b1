// Package wiretest holds what the tests of several packages share: the vectors,
// seeded properties, awkward byte sources and checks of the library's laws.
package wiretest

import (
	"bytes"
	"encoding"
	"errors"
	"io"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gamewire/gamewire/message"
)

// TB is the part of [testing.TB] that *rapid.T has too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Equal fails the test unless got equals want. Nil and empty slices are equal.
func Equal[T any](t TB, want, got T, opts ...cmp.Option) {
	t.Helper()
	// go-cmp walks byte slices one reflected element at a time.
	opts = append(opts, cmp.FilterValues(func(a, b []byte) bool { return len(a)+len(b) > 0 }, cmp.Comparer(bytes.Equal)), cmpopts.EquateEmpty())
	if !cmp.Equal(want, got, opts...) {
		t.Fatalf("mismatch (-want +got):\n%s", cmp.Diff(want, got, opts...))
	}
}

// NoError fails the test if err is not nil.
func NoError(t TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// ErrorIs fails the test unless err matches want.
func ErrorIs(t TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// Cause returns the one sentinel that err matches, and fails the test unless
// err is a [message.Error] that keeps the library's laws.
func Cause(t TB, err error) error {
	t.Helper()
	var located *message.Error
	if !errors.As(err, &located) || located.Offset < 0 {
		t.Fatalf("error %v gives no offset", err)
	}
	var causes []error
	for _, cause := range []error{message.ErrTruncated, message.ErrMalformed, message.ErrTooLarge, message.ErrMissing} {
		if errors.Is(err, cause) {
			causes = append(causes, cause)
		}
	}
	if len(causes) != 1 || errors.Is(err, io.ErrUnexpectedEOF) != (causes[0] == message.ErrTruncated) {
		t.Fatalf("error %v matches the sentinels %v", err, causes)
	}
	return causes[0]
}

// Fails fails the test unless err is a located error with the cause want.
func Fails(t TB, err, want error) {
	t.Helper()
	if Cause(t, err) != want {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// Encode returns v's bytes, having checked that AppendBinary keeps a prefix and
// agrees with MarshalBinary.
func Encode(t TB, v interface {
	encoding.BinaryAppender
	encoding.BinaryMarshaler
}) []byte {
	t.Helper()
	wire, err := v.MarshalBinary()
	NoError(t, err)
	appended, err := v.AppendBinary([]byte("prefix"))
	NoError(t, err)
	Equal(t, append([]byte("prefix"), wire...), appended)
	return wire
}

// RefusesToEncode checks that AppendBinary fails with want and returns dst as it came.
func RefusesToEncode(t TB, v encoding.BinaryAppender, want error) {
	t.Helper()
	got, err := v.AppendBinary([]byte("prefix"))
	Fails(t, err, want)
	Equal(t, []byte("prefix"), got)
}

// Clipped fails the test if append on b could write in place.
func Clipped(t TB, b []byte) {
	t.Helper()
	if cap(b) != len(b) {
		t.Fatalf("slice of %d bytes has capacity %d", len(b), cap(b))
	}
}

// Scribble changes every byte of b, to expose results that still point into it.
func Scribble(b []byte) {
	for i := range b {
		b[i] ^= 0xff
	}
}

// Allocs fails the test if f allocates more than limit times a run, on average.
// The race detector makes allocations of its own, so under it f only runs.
func Allocs(t TB, limit float64, f func()) {
	t.Helper()
	if got := testing.AllocsPerRun(50, f); got > limit && !RaceEnabled {
		t.Fatalf("%v allocations a run, want at most %v", got, limit)
	}
}

// AllocatedBytes returns how many bytes were allocated while f ran.
func AllocatedBytes(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// LiveHeap returns the bytes of heap in use, after emptying every sync.Pool.
func LiveHeap() int {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
