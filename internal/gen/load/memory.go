package load

import (
	"go/token"
	"go/types"
)

// memory is what a value of some type is in memory, on 64 bits.
type memory struct {
	size, align int64
	locks       bool // it holds a lock, such as a sync.Mutex
}

// maxMemory is far past any decoder's budget, and keeps sizes from overflowing.
const maxMemory = 1 << 40

var sizes64 = types.SizesFor("gc", "amd64")

// locker is sync.Locker, by which go vet knows a lock.
var locker = types.NewInterfaceType([]*types.Func{
	types.NewFunc(token.NoPos, nil, "Lock", types.NewSignatureType(nil, nil, nil, nil, nil, false)),
	types.NewFunc(token.NoPos, nil, "Unlock", types.NewSignatureType(nil, nil, nil, nil, nil, false)),
}, nil).Complete()

// memoryOf lays t out as the compiler does. go/types can too, but it remembers
// nothing, so its time doubles with each level of nested structs.
func (l *loader) memoryOf(t types.Type) memory {
	if m, ok := l.sizes[t]; ok {
		return m
	}
	l.sizes[t] = memory{align: 1} // in case t contains itself, which the type checker has refused
	m := memory{align: 1}
	roundUp := func(n, align int64) int64 { return (n + align - 1) / align * align }
	switch u := t.Underlying().(type) {
	case *types.Array:
		m = l.memoryOf(u.Elem())
		if m.size > 0 {
			m.size *= min(max(u.Len(), 0), maxMemory/m.size)
		}
	case *types.Struct:
		for field := range u.Fields() {
			inner := l.memoryOf(field.Type())
			m = memory{min(roundUp(m.size, inner.align)+inner.size, maxMemory), max(m.align, inner.align), m.locks || inner.locks}
		}
		// A last field of no size is padded, so that its address lies inside the struct.
		if m.size > 0 && l.memoryOf(u.Field(u.NumFields()-1).Type()).size == 0 {
			m.size++
		}
		m.size = roundUp(m.size, m.align)
		m.locks = m.locks || types.Implements(types.NewPointer(t), locker) && !types.Implements(t, locker)
	default:
		m = memory{size: sizes64.Sizeof(t), align: sizes64.Alignof(t)}
	}
	l.sizes[t] = m
	return m
}
