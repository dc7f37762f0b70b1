package message

import (
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/internal/cursor"
)

// The causes that every gamewire package reports. Match them with [errors.Is].
var (
	// ErrTruncated means that more bytes were needed.
	// It also matches [io.ErrUnexpectedEOF].
	ErrTruncated = cursor.ErrTruncated

	// ErrMalformed means that no further bytes could make the input right.
	ErrMalformed = cursor.ErrMalformed

	// ErrTooLarge means that a size is over a limit, or that a value does not
	// fit its field.
	ErrTooLarge = cursor.ErrTooLarge

	// ErrMissing means that a required extension field is absent.
	ErrMissing = errors.New("missing")
)

// Error says what was wrong with some bytes, and where. Get it with
// [errors.As]. It never quotes content, which may hold passwords.
type Error struct {
	// Subject is the package and the thing at fault, as in "stream: message".
	Subject string
	// Offset is where that thing starts in the input, or in the output. When generated
	// code fails to encode inside a union's variant, or an extension that is sent as a
	// list, it counts from the start of that variant or value.
	Offset int64
	// Reason says what was found and what was allowed.
	Reason string
	// Err is ErrTruncated, ErrMalformed, ErrTooLarge or ErrMissing.
	Err error
	// Field is the path of the field at fault in a generated message, as in
	// "Snapshot.Entities[3].Health". Other errors leave it empty.
	Field string
}

// Error returns the subject, the offset and the reason on one line.
func (e *Error) Error() string {
	return fmt.Sprintf("%s at byte %d: %s", e.Subject, e.Offset, e.Reason)
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

// valueError returns the error of a value that could not be read or written.
func valueError(f *cursor.Fault) *Error {
	if f.InField {
		return fieldError(f.Offset, f.ID, f.Cause, f.Reason)
	}
	return &Error{Subject: "message: value", Offset: int64(f.Offset), Reason: f.Reason, Err: f.Cause}
}
