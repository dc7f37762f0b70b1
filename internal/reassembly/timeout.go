package reassembly

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// Callers retry after a timeout. If an error that every later call returns looked
// like a timeout, they would spin for ever. So such an error is wrapped to hide that
// a timeout caused it.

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
	// A TLS handshake that timed out cannot be resumed. Calling Handshake here does not
	// block: it returns the result of the handshake that the read began.
	secure, ok := src.(interface{ Handshake() error })
	if ok && secure.Handshake() != nil || errors.Is(err, syscall.ETIMEDOUT) {
		return &permanentError{err}
	}
	return err
}

// permanentError hides a timeout. It has no Unwrap method, because errors.As would
// find the timeout through it.
type permanentError struct{ cause error }

func (e *permanentError) Error() string { return e.cause.Error() + " (the connection cannot recover)" }

func (e *permanentError) Is(target error) bool {
	return target != os.ErrDeadlineExceeded && target != context.DeadlineExceeded && errors.Is(e.cause, target)
}
