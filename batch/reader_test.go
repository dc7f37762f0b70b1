package batch_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

// readAll reads wire in chunks with a timeout after each, by turns owned and
// borrowed, and returns the batches and the final error's text.
func readAll(t wiretest.TB, wire []byte, sizes ...int) (got []batch.Batch, final string) {
	r := batch.NewReader(&wiretest.Source{Chunks: wiretest.Split(wire, sizes...), Timeouts: true})
	for {
		b, err := batch.Batch{}, io.EOF
		if len(got)%2 == 0 {
			b, err = r.ReadBatch()
		} else {
			for v, failure := range r.Views() {
				b, err = v.Clone(), failure
				break
			}
		}
		switch {
		case err == nil:
			got = append(got, b)
		case !errors.Is(err, os.ErrDeadlineExceeded):
			if err != io.EOF {
				wiretest.Cause(t, err)
			}
			_, again := r.ReadBatch()
			wiretest.ErrorIs(t, again, err)
			return got, err.Error()
		}
	}
}

func valuesSurviveChunking(t *rapid.T) {
	type value struct {
		Name  string
		Score int64
	}
	values := rapid.SliceOfN(rapid.Make[value](), 0, 100).Draw(t, "values")
	var wire []byte
	for some := range slices.Chunk(values, rapid.IntRange(1, 20).Draw(t, "per batch")) {
		var b batch.Batch
		for _, v := range some {
			var w message.Writer
			w.WriteString(v.Name)
			w.WriteInt64(v.Score)
			content, _ := w.Bytes()
			b.Entries = append(b.Entries, batch.Entry{Content: content})
		}
		wire = append(wire, wiretest.Encode(t, b)...)
	}

	read, final := readAll(t, wire, wiretest.ChunkSizes().Draw(t, "chunks")...)
	wiretest.Equal(t, "EOF", final)
	var got []value
	for _, b := range read {
		for _, e := range b.Entries {
			r := message.NewReader(e.Content)
			got = append(got, value{r.ReadString(), r.ReadInt64()})
			wiretest.NoError(t, r.Finish())
		}
	}
	wiretest.Equal(t, values, got)
}

func TestReaderGivesGoodBatchesBeforeABadOne(t *testing.T) {
	good := wiretest.Encode(t, largest())
	for bad, want := range map[string]string{
		"\x00\x0c\x00\x00\x00UID_CID_":         "batch: packet at byte 66065: size 12 is below the least possible, 13 (header 00 0c 00 00 00 55 49 44 5f 43 49 44 5f)",
		"\x00\x12\x02\x01\x00UID_CID_":         "batch: packet at byte 66065: size 66066 leaves 66053 bytes after the header, over the limit of 66052 (header 00 12 02 01 00 55 49 44 5f 43 49 44 5f)",
		"\x01\x0f\x00\x00\x00UID_CID_\x01\x00": "batch: entry 0 at byte 66078: pointer is 1, not 0",
		"\x00\x0d\x00":                         "batch: packet at byte 66065: ends after 3 bytes, inside the header",
	} {
		got, final := readAll(t, append(slices.Clip(good), bad...), 5000)
		wiretest.Equal(t, []batch.Batch{largest()}, got)
		wiretest.Equal(t, want, final)
	}
}

func TestReaderLimit(t *testing.T) {
	wire := slices.Concat(wiretest.Encode(t, sized(77)), wiretest.Encode(t, sized(78)))
	r := batch.NewReader(bytes.NewReader(wire))
	r.SetMaxSize(100)
	var errs []error
	for _, err := range r.Views() {
		errs = append(errs, err)
	}
	wiretest.Equal(t, 2, len(errs))
	wiretest.NoError(t, errs[0])
	wiretest.Fails(t, errs[1], message.ErrTooLarge)
}

func TestReaderLimitCannotBeRaised(t *testing.T) {
	r := batch.NewReader(strings.NewReader("\x00\x12\x02\x01\x00UID_CID_")) // a total of MaxSize + 1
	r.SetMaxSize(2 * batch.MaxSize)
	_, err := r.ReadBatch()
	wiretest.Fails(t, err, message.ErrTooLarge)
}

func TestAppendingToAViewLeavesWhatFollows(t *testing.T) {
	wire := wiretest.Encode(t, sized(3))
	parsed, err := batch.ParseView(slices.Grow(wire, 100))
	wiretest.NoError(t, err)
	wiretest.Clipped(t, parsed.Bytes())
	for read := range batch.NewReader(bytes.NewReader(slices.Concat(wire, wire))).Views() {
		wiretest.Equal(t, wire, read.Bytes())
		wiretest.Clipped(t, read.Bytes())
	}
}

func TestIdleReaderIsSmall(t *testing.T) {
	wire := wiretest.Encode(t, largest())
	readers := make([]*batch.Reader, 100)
	before := wiretest.LiveHeap()
	for i := range readers {
		readers[i] = batch.NewReader(bytes.NewReader(wire))
		_, err := readers[i].ReadBatch()
		wiretest.NoError(t, err)
	}
	if each := (wiretest.LiveHeap() - before) / len(readers); each >= 1024 {
		t.Errorf("each idle Reader holds %d bytes", each)
	}
	runtime.KeepAlive(readers)
	runtime.KeepAlive(wire)
}

func TestTheRestOfAStreamCanBeReadRaw(t *testing.T) {
	r := batch.NewReader(bytes.NewReader(append(wiretest.Encode(t, sized(3)), "not a batch"...)))
	_, err := r.ReadBatch()
	wiretest.NoError(t, err)
	rest, err := io.ReadAll(r)
	wiretest.NoError(t, err)
	wiretest.Equal(t, "not a batch", string(rest))
}
