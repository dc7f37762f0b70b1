package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// run returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	opts, err := parseOptions(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if opts.listen != "" || opts.summary {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		// A second Ctrl-C ends the program even if its output is blocked.
		context.AfterFunc(ctx, stop)
	}
	s := newSession(opts, stdout, stderr)
	if opts.listen != "" {
		err = s.runProxy(ctx)
	} else {
		err = s.runCapture(ctx, stdin)
	}

	// A capture that was interrupted may still be printing, so its output is cut off first.
	s.stdout.close()
	if opts.summary && opts.JSON {
		err = cmp.Or(err, s.tally.write(stdout, true))
	} else if opts.summary {
		s.tally.write(s.log.Writer(), false)
	}
	if err != nil {
		s.log.Print(err)
		return 1
	}
	return 0
}

// session is what all the connections of one run share.
type session struct {
	opts   options
	stdout *lockedWriter
	log    *log.Logger
	tally  tally

	mu          sync.Mutex
	misfits     int // messages that do not fit the schema
	firstMisfit error
}

func newSession(opts options, stdout, stderr io.Writer) *session {
	terminal := new(sync.Mutex)
	return &session{
		opts:   opts,
		stdout: &lockedWriter{terminal, stdout},
		log:    log.New(&lockedWriter{terminal, stderr}, "wiredump: ", 0),
		tally:  tally{rows: map[tallyKey]*tallyRow{}},
	}
}

// runCapture dumps a capture. A read from stdin cannot be interrupted, so if ctx ends
// first, the dump is left behind.
func (s *session) runCapture(ctx context.Context, stdin io.Reader) error {
	done := make(chan error, 1)
	go func() { done <- s.dumpCapture(stdin) }()
	select {
	case <-ctx.Done():
		return errors.New("interrupted")
	case err := <-done:
		if err == nil && s.misfits > 0 {
			return fmt.Errorf("messages that do not fit the schema: %d; the first: %+q", s.misfits, s.firstMisfit)
		}
		return err
	}
}

// countMisfit counts a message that does not fit the schema, unless err is nil.
func (s *session) countMisfit(err error) {
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.misfits, s.firstMisfit = s.misfits+1, cmp.Or(s.firstMisfit, err)
	}
}

// lockedWriter keeps the writes of concurrent connections apart.
type lockedWriter struct {
	mu  *sync.Mutex
	dst io.Writer // nil once it is closed
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dst == nil {
		return 0, io.ErrClosedPipe
	}
	return w.dst.Write(p)
}

func (w *lockedWriter) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dst = nil
}
