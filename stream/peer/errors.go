package peer

import (
	"errors"
	"fmt"
	"net"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

var (
	// ErrKicked means that the server ended a connection with [Conn.Kick], or with a
	// [Refusal] from join, [Server.Enter] or a message's handler.
	ErrKicked = errors.New("kicked")

	// ErrLost means that a client's connection broke, or that its server fell silent
	// or closed without giving a reason.
	ErrLost = errors.New("lost the server")

	// ErrExpired means that a session could not resume: the player was absent for longer than
	// [Server.ResumeWindow], too much waited for it, or the server has restarted.
	ErrExpired = errors.New("the session has expired")

	// ErrInternal means that the server's handler failed or panicked. The details
	// are only in the server's log.
	ErrInternal = errors.New("internal server error")

	// ErrBusy means that a call was not run, because the client already had
	// [Server.MaxCalls] unanswered ones, or its address or the server had too many.
	ErrBusy = errors.New("too many unanswered calls")
)

var (
	errNotConnected = errors.New("peer: the client is not connected yet")
	errClosed       = fmt.Errorf("peer: %w", net.ErrClosed)
)

// busyText is what a player is told when others have used up what all share.
const busyText = "the server is busy"

// Refusal is an error whose text is meant for the player. A handler returns one,
// wrapped or not, to say why it will not do something. The text of any other error
// stays on the server, since it may hold secrets.
//
// The error of a refused [Call] matches an equal Refusal, so the two sides can share
// constants. Only the first 1,024 bytes are sent.
type Refusal string

// Error returns the text in quotes, since a peer may have written it.
func (r Refusal) Error() string { return fmt.Sprintf("refused: %q", string(r)) }

// RemoteError is the server's reason for ending a connection or failing a call.
type RemoteError struct {
	// Err is the kind of reason.
	//
	// A connection ends with [ErrKicked], [stream.ErrIdle], [stream.ErrShutdown], [ErrExpired] or
	// [message.ErrIncompatible], or with a [Refusal] if the server has no room for it.
	//
	// A call fails with a [Refusal], [ErrBusy] or, if it has no handler, [message.ErrUnrouted].
	//
	// Both may also get [ErrInternal], or [message.ErrMalformed] if the server could not
	// accept the client's bytes.
	Err error
	// Text is for the player to see, and may be empty. Show it as plain text.
	Text string
}

// Error returns the reason, with the text in quotes.
func (e *RemoteError) Error() string {
	if _, refused := e.Err.(Refusal); refused || e.Text == "" {
		return fmt.Sprintf("peer: %v", e.Err)
	}
	return fmt.Sprintf("peer: %v: %q", e.Err, e.Text)
}

// Unwrap returns e.Err.
func (e *RemoteError) Unwrap() error { return e.Err }

var reasonErrors = map[control.Reason]error{
	control.Kicked:        ErrKicked,
	control.Idle:          stream.ErrIdle,
	control.Shutdown:      stream.ErrShutdown,
	control.Incompatible:  message.ErrIncompatible,
	control.BadMessage:    message.ErrMalformed,
	control.InternalError: ErrInternal,
	control.NoHandler:     message.ErrUnrouted,
	control.Busy:          ErrBusy,
	control.Expired:       ErrExpired,
}

func remoteError(why control.Reason, text string) error {
	err := reasonErrors[why]
	if why == control.Refused {
		err = Refusal(text)
	} else if err == nil {
		err = fmt.Errorf("reason %d", why)
	}
	return &RemoteError{Err: err, Text: text}
}

// isAboutBytes reports whether err blames a message, and not the connection.
func isAboutBytes(err error) bool {
	var bad *message.Error
	return errors.As(err, &bad)
}
