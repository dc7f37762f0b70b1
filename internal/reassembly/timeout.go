package reassembly

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// Callers retry a timeout. So an error that will come again from every later
// call must not pass for one, even if a timeout caused it, or they spin for ever.

// IsTimeout reports whether err looks like a timeout in any of the usual ways.
func IsTimeout(err error) bool {
	var timeout interface{ Timeout() bool }
	return errors.As(err, &timeout) && timeout.Timeout() || errors.Is(err, os.ErrDeadlineExceeded)
}

// Permanent returns err, changed if need be so that it is not a timeout.
func Permanent(err error) error {
	if IsTimeout(err) {
		return &permanentError{err}
	}
	return err
}

// ReadError returns the error to report when a read from src fails with err. It
// is err, unless that is a timeout from which src cannot recover.
func ReadError(src io.Reader, err error) error {
	if err == io.EOF || !IsTimeout(err) {
		return err
	}
	// A TLS handshake cannot be resumed. After a read, Handshake does not block:
	// it returns the result of the one that the read began.
	secure, ok := src.(interface{ Handshake() error })
	if ok && secure.Handshake() != nil || errors.Is(err, syscall.ETIMEDOUT) {
		return &permanentError{err}
	}
	return err
}

// permanentError has no Unwrap method, through which errors.As would find the timeout.
type permanentError struct{ cause error }

func (e *permanentError) Error() string { return e.cause.Error() + " (the connection cannot recover)" }

func (e *permanentError) Is(target error) bool {
	return target != os.ErrDeadlineExceeded && target != context.DeadlineExceeded && errors.Is(e.cause, target)
}
