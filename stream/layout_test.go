package stream_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

var (
	classFlagSize = stream.Layout{HeaderLen: 6, SizeOffset: 2, SizeLen: 4}
	uvarint       = stream.Layout{Uvarint: true}
)

func TestLayoutBytes(t *testing.T) {
	for _, c := range []struct {
		layout       stream.Layout
		given, wrote string
		size         int
	}{
		{classFlagSize, "ab????", "ab\x02\x01\x00\x00", 258},
		{stream.Layout{HeaderLen: 5, SizeOffset: 1, SizeLen: 3, BigEndian: true}, "a???z", "a\x01\x00\x02z", 65538},
		{stream.Layout{HeaderLen: 2, SizeLen: 2, SizeAdjust: -2}, "", "\x02\x00", 0},
		{stream.Layout{HeaderLen: 1, SizeLen: 1, SizeAdjust: 4}, "", "\xff", 259},
		{stream.Layout{HeaderLen: 1, SizeLen: 1, SizeAdjust: 4}, "", "\x00", 4},
		{stream.Layout{HeaderLen: 1, SizeLen: 1, SizeAdjust: -255}, "", "\xff", 0},
		{stream.Layout{HeaderLen: 8, SizeLen: 8, BigEndian: true}, "", "\x00\x00\x00\x00\x00\x00\x01\x02", 258},
		{stream.Layout{HeaderLen: 65536, SizeLen: 1}, "", "\x01" + strings.Repeat("\x00", 65535), 1},
		{uvarint, "", "\x7f", 127},
		{uvarint, "ignored", "\x80\x01", 128},
		{uvarint, "", "\x80\x80\x01", 16384},
	} {
		content := wiretest.Noise(1, c.size)
		wire, err := c.layout.Append([]byte("dst"), stream.Packet{Header: []byte(c.given), Content: content})
		wiretest.NoError(t, err)
		wiretest.Equal(t, slices.Concat([]byte("dst"+c.wrote), content), wire)

		got, err := packetCodec(t, c.layout, c.size).decode(t, slices.Repeat(wire[3:], 12), 1, 5000)
		wiretest.NoError(t, err)
		wiretest.Equal(t, slices.Repeat([]stream.Packet{{Header: []byte(c.wrote), Content: content}}, 12), got)
	}
}

func TestImpossibleLayouts(t *testing.T) {
	layouts := map[stream.Layout]string{
		{}:                             "SizeLen must be 1 to 8",
		{HeaderLen: 9, SizeLen: 9}:     "SizeLen must be 1 to 8",
		{SizeLen: 1}:                   "HeaderLen must be 1 to 65536",
		{HeaderLen: 65537, SizeLen: 1}: "HeaderLen must be 1 to 65536",
		{HeaderLen: 4, SizeOffset: 1, SizeLen: 4}:           "the size field must lie inside the header",
		{HeaderLen: 4, SizeOffset: -1, SizeLen: 4}:          "the size field must lie inside the header",
		{HeaderLen: 4, SizeOffset: math.MaxInt, SizeLen: 4}: "the size field must lie inside the header",
		{HeaderLen: 1, SizeLen: 1, SizeAdjust: -256}:        "SizeAdjust leaves no size that is valid",
		{HeaderLen: 2, SizeLen: 2, SizeAdjust: math.MinInt}: "SizeAdjust leaves no size that is valid",
		{Uvarint: true, SizeAdjust: 1}:                      "Uvarint takes no other field",
		{Uvarint: true, BigEndian: true}:                    "Uvarint takes no other field",
	}
	if math.MaxInt > math.MaxInt32 {
		layouts[stream.Layout{HeaderLen: 1, SizeLen: 1, SizeAdjust: math.MaxInt}] = "SizeAdjust leaves no size that is valid"
	}
	_, err := stream.NewPacketDecoder(stream.Layout{HeaderLen: 1, SizeLen: 1, SizeAdjust: math.MaxInt32})
	wiretest.NoError(t, err)
	for l, reason := range layouts {
		_, readerErr := stream.NewPacketReader(nil, l)
		_, decoderErr := stream.NewPacketDecoder(l)
		_, appendErr := l.Append(nil, stream.Packet{})
		for _, err := range []error{readerErr, decoderErr, appendErr} {
			wiretest.ErrorIs(t, err, message.ErrMalformed)
			wiretest.Equal(t, true, strings.HasSuffix(err.Error(), reason))
		}
	}
}

func TestPacketsThatDoNotEncode(t *testing.T) {
	l := stream.Layout{HeaderLen: 2, SizeLen: 1, SizeAdjust: 4}
	for _, c := range []struct {
		header, content int
		want            error
	}{{1, 4, message.ErrMalformed}, {3, 4, message.ErrMalformed}, {2, 3, message.ErrMalformed}, {2, 260, message.ErrTooLarge}} {
		got, err := l.Append([]byte("dst"), stream.Packet{Header: make([]byte, c.header), Content: make([]byte, c.content)})
		wiretest.Fails(t, err, c.want)
		wiretest.Equal(t, "dst", string(got))
	}
}

func TestBadSizeFields(t *testing.T) {
	ones := strings.Repeat("\xff", 8)
	for _, c := range []struct {
		layout     stream.Layout
		good, bad  string
		cause      error
		wantReason string
	}{
		{stream.Layout{HeaderLen: 2, SizeLen: 2, SizeAdjust: -2}, "\x02\x00", "\x01\x00", message.ErrMalformed, "size 1 is below the least possible, 2"},
		{stream.Layout{HeaderLen: 8, SizeLen: 8, SizeAdjust: 1}, "\x00\x00\x00\x00\x00\x00\x00\x00x", ones, message.ErrTooLarge, "size 18446744073709551615 overflows when 1 is added"},
		{stream.Layout{HeaderLen: 5, SizeLen: 5}, "\x00\x00\x00\x00\x00", "\x01\x00\x00\x00\x01", message.ErrTooLarge, "size 4294967297 is over the limit of 10"},
		{classFlagSize, "ab\x00\x00\x00\x00", "ab\x0b\x00\x00\x00", message.ErrTooLarge, "size 11 is over the limit of 10"},
		{uvarint, "\x80\x00", "\x80\x80\x80\x80\x10", message.ErrTooLarge, "size 4294967296 is over the limit of 10"},
		{uvarint, "\x00", ones + "\xff\x02", message.ErrMalformed, "size is wider than 64 bits"},
		{uvarint, "\x00", ones + "\xff\x80", message.ErrMalformed, "size is wider than 64 bits"},
	} {
		for _, rest := range []string{"", strings.Repeat("\x00", 30)} {
			got, err := packetCodec(t, c.layout, 10).decode(t, []byte(c.good+c.bad+rest), 1)
			wiretest.Equal(t, 1, len(got))
			wiretest.Fails(t, err, c.cause)
			reason, _, _ := strings.Cut(err.(*message.Error).Reason, " (header")
			wiretest.Equal(t, c.wantReason, reason)
		}
	}
}

// layoutOf makes a possible layout out of any numbers.
func layoutOf(before, size, after uint8, adjust int8, bigEndian bool) stream.Layout {
	if size%9 == 0 {
		return uvarint
	}
	l := stream.Layout{SizeOffset: int(before), SizeLen: int(size % 9), BigEndian: bigEndian, SizeAdjust: int(adjust)}
	l.HeaderLen = l.SizeOffset + l.SizeLen + int(after)
	return l
}

func packetsRoundTrip(t *rapid.T) {
	l := layoutOf(rapid.Uint8().Draw(t, "before"), rapid.Uint8().Draw(t, "size"), rapid.Uint8().Draw(t, "after"), rapid.Int8().Draw(t, "adjust"), rapid.Bool().Draw(t, "big"))
	var wire []byte
	var want []stream.Packet
	for i, m := range anyMessages(t) {
		packet, err := l.Append(nil, stream.Packet{Header: wiretest.Noise(uint64(i), l.HeaderLen), Content: m.Content})
		if field := len(m.Content) - l.SizeAdjust; !l.Uvarint && (field < 0 || field>>(8*l.SizeLen) > 0) {
			wiretest.Cause(t, err)
			continue
		}
		wiretest.NoError(t, err)
		wire, want = append(wire, packet...), append(want, stream.Packet{Header: packet[:len(packet)-len(m.Content)], Content: m.Content})
	}
	got, err := packetCodec(t, l, 1<<20).decode(t, wire, wiretest.ChunkSizes().Draw(t, "chunks")...)
	wiretest.NoError(t, err)
	wiretest.Equal(t, want, got)
}

func FuzzPackets(f *testing.F) {
	for i, wire := range wiretest.Seeds(f, "stream") {
		f.Add(wire, uint8(2), uint8(4), uint8(0), int8(0), false, uint8(i))
		f.Add(wire, uint8(0), uint8(i), uint8(1), int8(-1), true, uint8(0))
	}
	f.Fuzz(func(t *testing.T, wire []byte, before, size, after uint8, adjust int8, bigEndian bool, chunk uint8) {
		l := layoutOf(before, size, after, adjust, bigEndian)
		got, err := packetCodec(t, l, 1000).decode(t, wire, int(chunk)+1)
		var again []byte
		for _, p := range got {
			if l.Uvarint { // its prefix may have been padded
				again = append(append(again, p.Header...), p.Content...)
			} else {
				again, _ = l.Append(again, p)
			}
		}
		wiretest.Equal(t, wire[:len(again)], again)
		wiretest.Equal(t, len(again) < len(wire), err != nil)
	})
}
