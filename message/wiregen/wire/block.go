package wire

// Block allocates an optional number for many elements of a list at once, since
// an allocation for each would take much of the decoder's time.
//
// Its first allocation is 16 bytes and each later one is twice as large, so the total stays
// below what the memory budget charges for separate numbers. They stop growing at 512 bytes,
// which is the most that one kept pointer can keep alive. T must hold no pointers.
type Block[T any] struct {
	values []T
	used   int
}

// BlockFor returns an empty Block for fields of its argument's type.
func BlockFor[P ~*T, T any](P) Block[T] { return Block[T]{} }

// NewIn is [New] with memory from b. first is how many values of T fit in 16 bytes.
func NewIn[P ~*T, T any](b *Block[T], first int, field *P) *T {
	if b.used == len(b.values) {
		b.values, b.used = make([]T, min(max(2*b.used, first), 32*first)), 0
	}
	p := &b.values[b.used]
	b.used++
	*field = p
	return p
}
