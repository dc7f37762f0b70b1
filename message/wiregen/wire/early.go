package wire

// Optional fields and unions take branches that the processor cannot predict, and two
// passes over a map would mispredict each of them twice. Right after a pair is measured,
// though, its branches are still fresh in the predictor. So the measuring pass also
// encodes each pair into the Encoder, and the writing pass only copies the result.

// maxEarly is the most bytes that one Encoder encodes early. Without it, a map that is
// too large for any message would be copied whole before it was refused.
const maxEarly = 64 << 10

// Early encodes the first pairs of a map during the measuring pass. It is only for values
// that need no Encoder themselves, so they hold no map and no extension list.
type Early struct {
	start, end int64 // the content's size before these pairs, and with them
	pairs      int
}

// NewEarly returns an Early for one map. size is the content's size before the first pair.
func NewEarly(size int64) Early { return Early{start: size, end: size} }

// Takes reports whether to encode the pair that was just measured. size is the content's
// size with that pair. Once Takes has refused one pair of a map, it refuses the rest.
func (y *Early) Takes(e *Encoder, size int64) bool {
	return int64(len(e.fields))+size-y.end <= maxEarly
}

// Room returns a slice to append that pair to. Pass the result to [Encoder.Wrote].
func (y *Early) Room(e *Encoder, size int64) []byte {
	more := size - y.end
	y.end, y.pairs = size, y.pairs+1
	return Grow(e.fields, more)
}

// Wrote keeps the pair that was appended to the result of [Early.Room].
func (e *Encoder) Wrote(dst []byte) { e.fields = dst }

// End ends the map. [Encoder.AppendEarly] must follow in the writing pass.
func (y *Early) End(e *Encoder) { e.sizes = append(e.sizes, y.pairs, int(y.end-y.start)) }

// AppendEarly appends the pairs of the next map that were encoded early, and
// returns the order of the rest.
func (e *Encoder) AppendEarly(dst []byte, order []uint64) ([]byte, []uint64) {
	pairs := e.sizes[e.takenSizes]
	e.takenSizes++
	return e.AppendList(dst), order[pairs:]
}
