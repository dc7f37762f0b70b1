package wire

import (
	"encoding/binary"
	"math"
)

// PutBool stores v at the start of b.
func PutBool[T ~bool](b []byte, v T) {
	var bit byte
	if v {
		bit = 1
	}
	b[0] = bit
}

// Put8 stores v at the start of b.
func Put8[T ~int8 | ~uint8](b []byte, v T) { b[0] = byte(v) }

// Put16 stores v at the start of b.
func Put16[T ~int16 | ~uint16](b []byte, v T) { put16(b, uint16(v)) }

// Put32 stores v at the start of b.
func Put32[T ~int32 | ~uint32](b []byte, v T) { put32(b, uint32(v)) }

// Put64 stores v at the start of b.
func Put64[T ~int64 | ~uint64](b []byte, v T) { put64(b, uint64(v)) }

// PutFloat32 stores v at the start of b.
func PutFloat32[T ~float32](b []byte, v T) {
	putFloat32(b, float32(v))
}

// PutFloat64 stores v at the start of b.
func PutFloat64[T ~float64](b []byte, v T) {
	putFloat64(b, float64(v))
}

// GetBool loads *v from the start of b.
func GetBool[T ~bool](b []byte, v *T) { *v = b[0] != 0 }

// Get8 loads *v from the start of b.
func Get8[T ~int8 | ~uint8](b []byte, v *T) { *v = T(b[0]) }

// Get16 loads *v from the start of b.
func Get16[T ~int16 | ~uint16](b []byte, v *T) { *v = T(get16(b)) }

// Get32 loads *v from the start of b.
func Get32[T ~int32 | ~uint32](b []byte, v *T) { *v = T(get32(b)) }

// Get64 loads *v from the start of b.
func Get64[T ~int64 | ~uint64](b []byte, v *T) { *v = T(get64(b)) }

// GetFloat32 loads *v from the start of b.
func GetFloat32[T ~float32](b []byte, v *T) {
	*v = T(getFloat32(b))
}

// GetFloat64 loads *v from the start of b.
func GetFloat64[T ~float64](b []byte, v *T) {
	*v = T(getFloat64(b))
}

// SetString sets *v to a string, or to a copy of some bytes.
func SetString[T ~string, S string | []byte](v *T, s S) { *v = T(s) }

// New points *p at a new zero value, and returns that pointer.
func New[P ~*T, T any](p *P) *T {
	*p = new(T)
	return *p
}

// Resize gives *s a length of n, in its own memory if that has room.
func Resize[S ~[]E, E any](s *S, n int) {
	if n > cap(*s) {
		*s = make(S, n)
	}
	*s = (*s)[:n]
}

// Clear zeroes s. It is the builtin, for packages that give that name to another.
func Clear[S ~[]E, E any](s S) { clear(s) }

// A generic function that called another package directly would not have that
// call inlined, unless the generated code's package happened to import it too.

func put16(b []byte, v uint16)       { binary.LittleEndian.PutUint16(b, v) }
func put32(b []byte, v uint32)       { binary.LittleEndian.PutUint32(b, v) }
func put64(b []byte, v uint64)       { binary.LittleEndian.PutUint64(b, v) }
func putFloat32(b []byte, v float32) { put32(b, math.Float32bits(v)) }
func putFloat64(b []byte, v float64) { put64(b, math.Float64bits(v)) }

func get16(b []byte) uint16       { return binary.LittleEndian.Uint16(b) }
func get32(b []byte) uint32       { return binary.LittleEndian.Uint32(b) }
func get64(b []byte) uint64       { return binary.LittleEndian.Uint64(b) }
func getFloat32(b []byte) float32 { return math.Float32frombits(get32(b)) }
func getFloat64(b []byte) float64 { return math.Float64frombits(get64(b)) }
