package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"github.com/gamewire/gamewire/internal/socket"
	"github.com/gamewire/gamewire/internal/throttle"
)

// An error or a panic may quote what a peer sent. So each is logged as the string
// value of an attribute, which slog's handlers escape, and never in the message.

func logPanic(logger *throttle.Logger, c *Conn, value any) {
	logger.Log(context.Background(), slog.LevelError, "stream: handler panicked", remote(c), "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
}

func logHandlerError(logger *throttle.Logger, c *Conn, err error) {
	if err == nil {
		return
	}
	level := slog.LevelWarn
	text := "stream: handler failed"
	switch {
	case errors.Is(err, ErrIdle), errors.Is(err, ErrSlowPeer):
		level = slog.LevelInfo
		text = "stream: dropped a peer"
	case c.endedNormally(err):
		level = slog.LevelDebug
		text = "stream: connection ended"
	}
	logger.Log(context.Background(), level, text, remote(c), "error", err.Error())
}

// logCloseError logs how Close failed, unless the handler has returned the same error.
func logCloseError(logger *throttle.Logger, c *Conn, handlerErr, err error) {
	if err == nil || errors.Is(handlerErr, err) {
		return
	}
	level := slog.LevelDebug // a peer that leaves often misses the last messages
	if errors.Is(err, ErrSlowPeer) {
		level = slog.LevelInfo
	}
	logger.Log(context.Background(), level, "stream: the last messages may not have arrived", remote(c), "error", err.Error())
}

func remote(c *Conn) slog.Attr { return slog.String("remote", fmt.Sprint(c.NetConn().RemoteAddr())) }

// endedNormally reports whether a handler's error only says that the peer left, or that
// we closed or shut down. An io.EOF or a reset could also come from elsewhere, such as
// the handler's database. So it counts only if c itself has seen it.
func (c *Conn) endedNormally(err error) bool {
	shutdown := errors.Is(c.in.stopped.load(), ErrShutdown)
	switch {
	case errors.Is(err, ErrShutdown), errors.Is(err, errClosed), shutdown && errors.Is(err, context.Canceled):
		return true
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return c.in.sentAtEOF.Load() != nil || errors.Is(c.in.broken.load(), io.ErrUnexpectedEOF)
	}
	return socket.IsDisconnect(err) && (errors.Is(err, c.in.broken.load()) || errors.Is(err, c.out.failed()))
}
