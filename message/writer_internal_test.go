package message

import (
	"errors"
	"math"
	"testing"
)

func TestWriterRefusesTwoGiB(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("a 32-bit program cannot hold so much")
	}
	w := Writer{buf: make([]byte, math.MaxInt32-1, math.MaxInt32)} // never touched, so never paged in
	if _, err := w.Bytes(); err != nil {
		t.Fatal(err)
	}
	w.WriteUint8(0)
	if b, err := w.Bytes(); len(b) != 0 || !errors.Is(err, ErrTooLarge) {
		t.Fatalf("got %d bytes and %v", len(b), err)
	}
}
