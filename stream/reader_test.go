package stream_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func sized(sizes ...int) (messages []message.Message) {
	for i, size := range sizes {
		messages = append(messages, message.Message{Class: uint8(i), Flag: uint8(size), Content: wiretest.Noise(uint64(i), size)})
	}
	return messages
}

func TestVectors(t *testing.T) {
	vectors := wiretest.Load[wiretest.StreamRow](t, "stream")
	for _, row := range vectors.Valid {
		for first := 1; first <= len(row.Wire)+1; first++ {
			got, err := defaultCodec.decode(t, row.Wire, first, math.MaxInt)
			wiretest.NoError(t, err)
			wiretest.Equal(t, row.Want(), got)
		}
		var out bytes.Buffer
		w := stream.NewWriter(&out)
		for _, m := range row.Want() {
			wiretest.NoError(t, w.WriteMessage(m))
		}
		wiretest.Equal(t, row.Wire, out.Bytes())
	}
	good := sized(3, 0)
	for _, row := range vectors.Invalid {
		got, err := defaultCodec.decode(t, append(wiretest.Stream(good...), row.Wire...), 1)
		wiretest.Equal(t, good, got)
		wiretest.Fails(t, err, row.Cause())
		var located *message.Error
		errors.As(err, &located)
		wiretest.Equal(t, 15, located.Offset)
	}
}

func TestErrorTexts(t *testing.T) {
	for bad, want := range map[string]string{
		"GET / HTTP/1.1\r\n":          "size 539959380 is over the limit of 1048576 (header 47 45 54 20 2f 20)",
		"\x01\x00\xfa\xff\xff\xff":    "size -6 is negative (header 01 00 fa ff ff ff)",
		"\x01\x00\x09\x00\x00":        "ends after 5 bytes, inside the header",
		"\x01\x00\x09\x00\x00\x00":    "ends after 0 of 9 content bytes",
		"\x01\x00\x09\x00\x00\x00sec": "ends after 3 of 9 content bytes",
	} {
		_, err := defaultCodec.decode(t, append(wiretest.Stream(sized(1454)...), bad...), 700)
		wiretest.Equal(t, "stream: message at byte 1460: "+want, err.Error())
	}
}

func TestMessagesAroundBufferSizes(t *testing.T) {
	for _, edge := range []int{173, 512 + 6, 4096, 4096 + 64, 16<<10 + 64, 48 << 10, 64<<10 + 64, 256<<10 + 64} {
		for total := edge - 1; total <= edge+1; total++ {
			for _, want := range [][]message.Message{sized(total-6, 1), sized(20, total-6-26, total-6, 0)} {
				got, err := defaultCodec.decode(t, wiretest.Stream(want...), 100_000)
				wiretest.NoError(t, err)
				wiretest.Equal(t, want, got)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	for _, limit := range []int{0, 10, message.DefaultMaxSize, 5 << 20} {
		all := sized(0, limit, limit+1, 0)
		got, err := messageCodec(limit).decode(t, wiretest.Stream(all...), 1<<20)
		wiretest.Equal(t, all[:2], got)
		wiretest.Fails(t, err, message.ErrTooLarge)
	}
	_, err := messageCodec(-5).decode(t, wiretest.Stream(sized(0, 1)...), 1)
	wiretest.Fails(t, err, message.ErrTooLarge)
	_, err = messageCodec(math.MaxInt).decode(t, []byte("\x00\x00\x00\x00\x00\x80rest"), 1)
	wiretest.Fails(t, err, message.ErrMalformed)
	_, err = messageCodec(math.MaxInt).decode(t, append([]byte("\x00\x00\xff\xff\xfe\x7f"), make([]byte, 9000)...), 1000)
	wiretest.Fails(t, err, message.ErrTruncated)
}

func TestLimitChangesBetweenMessages(t *testing.T) {
	r := stream.NewReader(bytes.NewReader(wiretest.Stream(sized(2, 20, 3)...)))
	r.SetMaxSize(2)
	limits, count := []int{20, 2}, 0
	for _, err := range r.Views() {
		if count++; count < 3 {
			wiretest.NoError(t, err)
			r.SetMaxSize(limits[count-1])
		} else {
			wiretest.Fails(t, err, message.ErrTooLarge)
		}
	}
	wiretest.Equal(t, 3, count)
	r.SetMaxSize(100)
	_, err := r.ReadMessage()
	wiretest.Fails(t, err, message.ErrTooLarge)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestEmptyMessageIsDeliveredAtOnce(t *testing.T) {
	silence := readerFunc(func([]byte) (int, error) { t.Fatal("read past a whole message"); return 0, nil })
	m, err := stream.NewReader(io.MultiReader(bytes.NewReader([]byte{1, 0, 0, 0, 0, 0}), silence)).ReadMessage()
	wiretest.NoError(t, err)
	wiretest.Equal(t, message.Message{Class: 1}, m)
}

func TestAwkwardSources(t *testing.T) {
	want, failure := sized(5, 500, 7), errors.New("broken")
	wire := wiretest.Stream(want...)
	r := stream.NewReader(iotest.DataErrReader(io.MultiReader(bytes.NewReader(wire), iotest.ErrReader(failure))))
	for _, m := range want {
		got, err := r.ReadMessage()
		wiretest.NoError(t, err)
		wiretest.Equal(t, m, got)
	}
	_, err := r.ReadMessage()
	wiretest.ErrorIs(t, err, failure)

	_, err = stream.NewReader(readerFunc(func([]byte) (int, error) { return 0, nil })).ReadMessage()
	wiretest.ErrorIs(t, err, io.ErrNoProgress)
	for _, count := range []func([]byte) int{func([]byte) int { return -1 }, func(p []byte) int { return len(p) + 1 }} {
		_, err = stream.NewReader(readerFunc(func(p []byte) (int, error) { return count(p), nil })).ReadMessage()
		wiretest.Equal(t, "gamewire: Read returned an impossible count", err.Error())
	}
}

func TestDecoderKeepsWhatItsCallbackLeft(t *testing.T) {
	want := sized(1, 2, 3, 4)
	var d stream.Decoder
	var got []message.Message
	keep := func(m message.Message) error { got = append(got, m.Clone()); return nil }

	wire := wiretest.Stream(want[:3]...)
	func() {
		defer func() { wiretest.Equal(t, "handler bug", recover().(string)) }()
		d.Feed(wire, func(m message.Message) error { keep(m); panic("handler bug") })
	}()
	wiretest.Scribble(wire)
	wiretest.NoError(t, d.Feed(wiretest.Stream(want[3]), keep))
	wiretest.Equal(t, want, got)

	wiretest.NoError(t, d.Feed(wiretest.Stream(want[0]), func(message.Message) error {
		wiretest.Equal(t, "stream: Feed was called from its own callback", d.Feed(wiretest.Stream(want[1]), keep).Error())
		return nil
	}))

	wiretest.ErrorIs(t, d.Feed(wiretest.Stream(want[:2]...), func(message.Message) error { return io.EOF }), io.EOF)
	wiretest.Fails(t, d.Close(), message.ErrTruncated)
	wiretest.Equal(t, "stream: message at byte 48: closed with 8 bytes undelivered", d.Close().Error())
}

func TestCloseInACallbackLeavesItsMessage(t *testing.T) {
	var d stream.Decoder
	want := sized(20, 1)
	wire := wiretest.Stream(want...)
	wiretest.NoError(t, d.Feed(wire[:9], ignore))
	wiretest.Fails(t, d.Feed(wire[9:], func(m message.Message) error {
		d.Close()
		wiretest.Equal(t, want[0], m)
		return nil
	}), message.ErrTruncated)
}

func anyMessages(t *rapid.T) []message.Message {
	return rapid.SliceOfN(rapid.OneOf(wiretest.Messages(20), wiretest.Messages(700), wiretest.Messages(40_000)), 0, 30).Draw(t, "messages")
}

var properties = wiretest.Properties{
	"any chunking gives the same messages and error": func(t *rapid.T) {
		want := anyMessages(t)
		tail := rapid.SliceOfN(rapid.Byte(), 0, 5).Draw(t, "tail")
		if rapid.Bool().Draw(t, "bad header") {
			tail = append([]byte{0, 0, 0, 0, 0, rapid.ByteMin(1).Draw(t, "top byte")}, tail...)
		}
		got, err := defaultCodec.decode(t, slices.Concat(wiretest.Stream(want...), tail), wiretest.ChunkSizes().Draw(t, "chunks")...)
		wiretest.Equal(t, want, got)
		wiretest.Equal(t, len(tail) > 0, err != nil)
	},
	"a Writer writes what it is given":   writerWritesAll,
	"packets round-trip in every layout": packetsRoundTrip,
}

func TestProperties(t *testing.T) { properties.Check(t) }

func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

func FuzzMessages(f *testing.F) {
	for _, wire := range wiretest.Seeds(f, "stream") {
		f.Add(wire, uint8(0), uint8(200), uint16(300))
	}
	f.Fuzz(func(t *testing.T, wire []byte, first, second uint8, limit uint16) {
		got, err := messageCodec(int(limit)).decode(t, wire, int(first)+1, int(second)+1)
		again := wiretest.Stream(got...)
		wiretest.Equal(t, wire[:len(again)], again)
		wiretest.Equal(t, len(again) < len(wire), err != nil)
	})
}
