package peer

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/internal/control"
)

const (
	// The pauses between a client's tries to resume double from the first to the longest. Each is
	// shortened at random, so that a crowd that was cut off together does not return together.
	firstRedialPause   = 250 * time.Millisecond
	longestRedialPause = 2 * time.Second
	// redialTimeout is how long one try may take.
	redialTimeout = 5 * time.Second

	// reportAfter is how many bytes a side of a session may receive before it says so early.
	reportAfter = 64 << 10
)

// resumeSession dials until the session is on a new socket, or is over.
func (c *Client) resumeSession(welcome control.Message) {
	window := time.Duration(welcome.WindowMillis) * time.Millisecond
	start := time.Now()
	for pause := firstRedialPause; c.ctx.Err() == nil; pause = min(2*pause, longestRedialPause) {
		err := c.tryToResume(welcome.Secret)
		var remote *RemoteError
		switch {
		case err == nil:
			return
		case errors.As(err, &remote) && !errors.As(err, new(Refusal)): // a full server may have room later
			c.relay.Fail(remote)
			return
		case time.Since(start) >= window:
			c.relay.Fail(fmt.Errorf("could not resume within %v: %w", window, err))
			return
		}
		select {
		case <-c.ctx.Done():
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

func (c *Client) tryToResume(secret control.Secret) error {
	ctx, cancel := context.WithTimeout(c.ctx, redialTimeout)
	defer cancel()
	socket, err := c.Redial(ctx)
	if err != nil {
		return err
	}
	keepOpen := context.AfterFunc(ctx, func() { socket.Close() }) // not every conn obeys deadlines
	talk := newHandshake(socket)
	talk.send(control.Message{Flag: control.Resume, Secret: secret, Received: c.relay.Received()})
	answer, err := talk.receive()
	switch {
	case !keepOpen():
		return ctx.Err()
	case err != nil:
	case answer.Flag == control.Goodbye:
		err = remoteError(answer.Reason, answer.Text)
	case answer.Flag == control.Resumed:
		err = c.relay.Attach(socket, answer.Received, nil)
	default:
		err = outOfTurn(control.Class, answer.Flag)
	}
	if err != nil {
		socket.Close()
	}
	return err
}
