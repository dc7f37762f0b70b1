package wire

// Number is any integer or float type that a field can have.
type Number interface {
	Integer | ~float32 | ~float64
}

// Integer is any integer type that a field can have.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// These are generic so that generated code need not spell a field's type, which may
// be unexported in another package.

// Set converts n and stores it in *field.
func Set[T, N Number](field *T, n N) { *field = T(n) }

// SetString converts s and stores it in *field.
func SetString[T ~string](field *T, s string) { *field = T(s) }

// Zero stores the zero value in *field.
func Zero[T any](field *T) {
	var zero T
	*field = zero
}

// New points *field at a new zero value, and returns that pointer.
func New[P ~*T, T any](field *P) *T {
	*field = new(T)
	return *field
}

// Cap is the builtin, for packages that give that name to something else.
func Cap[S ~[]E, E any](s S) int { return cap(s) }

// ClearFrom zeroes s from index i to the end of its capacity.
func ClearFrom[S ~[]E, E any](s S, i int) { clear(s[i:cap(s)]) }

// Bit returns 1 for true and 0 for false.
func Bit(b bool) (bit byte) {
	if b {
		bit = 1
	}
	return bit
}
