package message

import (
	"errors"
	"fmt"
	"io"
)

// The causes that every gamewire package reports. Match them with [errors.Is].
var (
	// ErrTruncated means that more bytes were needed.
	// It also matches [io.ErrUnexpectedEOF].
	ErrTruncated = fmt.Errorf("truncated: %w", io.ErrUnexpectedEOF)

	// ErrMalformed means that no further bytes could make the input right.
	ErrMalformed = errors.New("malformed")

	// ErrTooLarge means that a size is over a limit, or that a value does not
	// fit its field.
	ErrTooLarge = errors.New("too large")

	// ErrMissing means that a required extension field is absent.
	ErrMissing = errors.New("missing")
)

// Error says what was wrong with some bytes, and where. Get it with
// [errors.As]. It never quotes content, which may hold passwords.
type Error struct {
	// Subject is the package and the thing at fault, as in "stream: message".
	Subject string
	// Offset is where that thing starts in the input, or in the output.
	Offset int64
	// Reason says what was found and what was allowed.
	Reason string
	// Err is ErrTruncated, ErrMalformed, ErrTooLarge or ErrMissing.
	Err error
}

// Error returns the subject, the offset and the reason on one line.
func (e *Error) Error() string {
	return fmt.Sprintf("%s at byte %d: %s", e.Subject, e.Offset, e.Reason)
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

func valueError(offset int, cause error, reason string) *Error {
	return &Error{Subject: "message: value", Offset: int64(offset), Reason: reason, Err: cause}
}
