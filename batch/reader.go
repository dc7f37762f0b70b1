package batch

import (
	"io"
	"iter"

	"github.com/gamewire/gamewire/internal/reassembly"
)

var format = reassembly.Format{Subject: subject, HeaderLen: headerLen, SizeOffset: totalAt, SizeLen: 4, SizeAdjust: -headerLen, Signed: true}

// Reader reads batches that lie back to back in a byte stream. It buffers by
// itself, and gives the buffer back while it waits. It is for one goroutine at a
// time.
type Reader struct{ in reassembly.Buffer }

// NewReader returns a Reader of the batches in src.
func NewReader(src io.Reader) *Reader {
	r := new(Reader)
	r.in.SetSource(src)
	r.SetMaxSize(MaxSize)
	return r
}

// SetMaxSize limits a batch to n bytes, header included, from the next batch on.
// [MaxSize] is both the default and the highest limit. A batch with no entries is always
// accepted.
func (r *Reader) SetMaxSize(n int) { r.in.SetLimit(min(max(n, 0), MaxSize) - headerLen) }

// ReadBatch returns the next batch, which is the caller's to keep.
//
// The error is io.EOF if the stream ends between batches. After any other error
// of the source, such as a timeout, the next call goes on where this one
// stopped. A bad batch is a [*message.Error], and every later call returns it.
func (r *Reader) ReadBatch() (Batch, error) {
	v, err := r.next()
	b := v.Clone()
	r.in.Tidy()
	return b, err
}

// Views returns the remaining batches without copying or allocating. Each is borrowed
// until the next iteration or the next read from r. Under the race detector an expired
// view is overwritten, so that keeping one fails in tests.
//
// The loop ends after it yields an error, and ends without one if the stream ends
// between batches.
func (r *Reader) Views() iter.Seq2[View, error] {
	return func(yield func(View, error) bool) {
		for {
			v, err := r.next()
			if reassembly.SpoilsViews {
				v.wire = r.in.Lend(v.wire)
			}
			if err == io.EOF || !yield(v, err) || err != nil {
				return
			}
		}
	}
}

// Read implements [io.Reader] over the bytes not yet read as batches, starting with
// those that r has buffered. Use it to hand the rest of the stream to other code.
func (r *Reader) Read(p []byte) (int, error) { return r.in.Read(p) }

func (r *Reader) next() (View, error) {
	r.in.Expire()
	_, total, err := r.in.Fill(&format)
	if err != nil {
		return View{}, err
	}
	wire := r.in.Window[r.in.Pos:][:total:total]
	if err := check(wire); err != nil {
		return View{}, r.in.Fail(err)
	}
	r.in.Pos += total
	return View{wire}, nil
}
