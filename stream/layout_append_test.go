package stream_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
)

// Append has a fast path for short headers that needs room in dst. With no room it
// takes the general path, which must give the same bytes or the same error.
func TestAppendDoesNotDependOnRoom(t *testing.T) {
	var layouts []stream.Layout
	for headerLen := 3; headerLen <= 17; headerLen++ {
		for offset := -1; offset <= headerLen; offset++ {
			for sizeLen := range 10 {
				for _, adjust := range []int{0, 1, -headerLen, -256} {
					l := stream.Layout{HeaderLen: headerLen, SizeOffset: offset, SizeLen: sizeLen, SizeAdjust: adjust}
					layouts = append(layouts, l)
					l.BigEndian = true
					layouts = append(layouts, l)
				}
			}
		}
	}
	noise, spare := wiretest.Noise(1, 256), bytes.Repeat([]byte{0xee}, 300)
	for _, l := range layouts {
		for _, p := range []stream.Packet{
			{}, {Content: noise}, {Header: noise[:l.HeaderLen], Content: noise[:255]}, {Header: noise[:l.HeaderLen-1]},
		} {
			want, wantErr := l.Append([]byte("dst")[:3:3], p)
			roomy := append([]byte("dst"), spare...)
			got, err := l.Append(roomy[:3], p)
			if !bytes.Equal(want, got) || fmt.Sprint(wantErr) != fmt.Sprint(err) {
				t.Fatalf("%+v: got % x, %v; want % x, %v", l, got, err, want, wantErr)
			}
			if !bytes.HasPrefix(spare, roomy[len(got):]) {
				t.Fatalf("%+v: wrote past the end of the result", l)
			}
		}
	}
}
