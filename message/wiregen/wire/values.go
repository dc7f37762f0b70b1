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
func Put16[T ~int16 | ~uint16](b []byte, v T) { binary.LittleEndian.PutUint16(b, uint16(v)) }

// Put32 stores v at the start of b.
func Put32[T ~int32 | ~uint32](b []byte, v T) { binary.LittleEndian.PutUint32(b, uint32(v)) }

// Put64 stores v at the start of b.
func Put64[T ~int64 | ~uint64](b []byte, v T) { binary.LittleEndian.PutUint64(b, uint64(v)) }

// PutFloat32 stores v at the start of b.
func PutFloat32[T ~float32](b []byte, v T) {
	binary.LittleEndian.PutUint32(b, math.Float32bits(float32(v)))
}

// PutFloat64 stores v at the start of b.
func PutFloat64[T ~float64](b []byte, v T) {
	binary.LittleEndian.PutUint64(b, math.Float64bits(float64(v)))
}

// GetBool loads *v from the start of b.
func GetBool[T ~bool](b []byte, v *T) { *v = b[0] != 0 }

// Get8 loads *v from the start of b.
func Get8[T ~int8 | ~uint8](b []byte, v *T) { *v = T(b[0]) }

// Get16 loads *v from the start of b.
func Get16[T ~int16 | ~uint16](b []byte, v *T) { *v = T(binary.LittleEndian.Uint16(b)) }

// Get32 loads *v from the start of b.
func Get32[T ~int32 | ~uint32](b []byte, v *T) { *v = T(binary.LittleEndian.Uint32(b)) }

// Get64 loads *v from the start of b.
func Get64[T ~int64 | ~uint64](b []byte, v *T) { *v = T(binary.LittleEndian.Uint64(b)) }

// GetFloat32 loads *v from the start of b.
func GetFloat32[T ~float32](b []byte, v *T) {
	*v = T(math.Float32frombits(binary.LittleEndian.Uint32(b)))
}

// GetFloat64 loads *v from the start of b.
func GetFloat64[T ~float64](b []byte, v *T) {
	*v = T(math.Float64frombits(binary.LittleEndian.Uint64(b)))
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
