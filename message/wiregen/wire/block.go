package wire

// Block is memory for one optional number in each element of a list or a map. An
// allocation for each would take much of the decoder's time, so they share a few.
//
// The first takes 16 bytes and each later one twice as many, so together they cost
// less than the memory budget charges for separate ones. The largest takes 512, which
// is the most that one kept pointer can pin. T must hold no pointers.
type Block[T any] struct {
	values []T
	used   int
}

// BlockFor returns an empty Block for fields of its argument's type.
func BlockFor[P ~*T, T any](P) Block[T] { return Block[T]{} }

// NewIn is [New] with memory from b. first values of T take at most 16 bytes.
func NewIn[P ~*T, T any](b *Block[T], first int, field *P) *T {
	if b.used == len(b.values) {
		b.values, b.used = make([]T, min(max(2*b.used, first), 32*first)), 0
	}
	p := &b.values[b.used]
	b.used++
	*field = p
	return p
}
