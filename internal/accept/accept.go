// Package accept is an accept loop that survives errors.
package accept

import (
	"context"
	"errors"
	"io"
	"net"
	"time"
)

const (
	firstPause   = 5 * time.Millisecond
	longestPause = time.Second
)

// Loop passes each of listener's connections to handle, and closes the listener
// when it returns. It returns nil once ctx ends, and an error if the listener
// was closed by someone else.
//
// Any other error is taken to be temporary, such as running out of file descriptors
// until a player leaves. Loop passes it to report, and retries after a growing pause.
func Loop(ctx context.Context, listener net.Listener, handle func(net.Conn), report func(error)) error {
	closed := make(chan struct{})
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		listener.Close()
		close(closed)
	})
	defer func() {
		cancel()
		<-closed
	}()

	for pause := firstPause; ctx.Err() == nil; {
		switch conn, err := listener.Accept(); {
		case err == nil:
			pause = firstPause
			handle(conn)
		case ctx.Err() != nil:
		// Listeners from outside package net, such as KCP's, report that they are closed
		// with io.ErrClosedPipe or io.EOF.
		case errors.Is(err, net.ErrClosed), errors.Is(err, io.ErrClosedPipe), err == io.EOF:
			return err
		default:
			report(err)
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
			pause = min(2*pause, longestPause)
		}
	}
	return nil
}
