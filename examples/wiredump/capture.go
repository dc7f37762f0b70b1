package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/gamewire/gamewire/examples/wiredump/internal/hextext"
)

// dumpCapture prints the file that the options name, or else stdin.
func (s *session) dumpCapture(stdin io.Reader) error {
	src := stdin
	if s.opts.file != "" && s.opts.file != "-" {
		file, err := os.Open(s.opts.file)
		if err != nil {
			return err
		}
		defer file.Close()
		src = file
	}
	only, _ := s.newSides(0)
	only.sender = ""
	buf := make([]byte, 64<<10)
	// A read from a pipe may block for long, so the output is flushed before each one.
	input := &pieceReader{next: func() ([]byte, error) {
		if err := only.flush(); err != nil {
			return nil, err
		}
		n, err := src.Read(buf)
		return buf[:n], err
	}}

	datagrams := s.opts.format == "frame"
	var text hextext.Reader
	if s.opts.hex {
		text = hextext.NewHex(input, datagrams)
	} else if s.opts.decimal {
		text = hextext.NewDecimal(input, datagrams)
	}
	var err error
	switch dump, _ := text.(*hextext.Dump); {
	case text == nil && datagrams:
		err = only.dumpFrame(input)
	case text == nil:
		err = only.dump(input)
	case datagrams:
		err = only.dumpFrameLines(text)
	case dump != nil && dump.TwoSided():
		err = s.dumpBothSides(dump)
	default:
		err = only.dump(text)
	}
	return cmp.Or(err, only.flush())
}

// dumpBothSides prints a dump whose rows take turns between a client and a server. If one
// side's bytes are bad, the other's are still shown.
//
// The stream readers pull their input, and each row must wait for the rows before it. So
// each side runs as a coroutine, which pauses whenever it wants another row.
func (s *session) dumpBothSides(dump *hextext.Dump) error {
	var row []byte
	var failures []error
	start := func(out *side) (resume func() (struct{}, bool), stop func()) {
		resume, stop = iter.Pull(func(pause func(struct{}) bool) {
			err := out.dump(&pieceReader{next: func() ([]byte, error) {
				if err := out.flush(); err != nil {
					return nil, err
				} else if !pause(struct{}{}) {
					return nil, io.EOF
				}
				return row, nil
			}})
			err = cmp.Or(err, out.flush())
			if err != nil {
				failures = append(failures, fmt.Errorf("%s%w", out.label(), err))
			}
		})
		resume() // up to its first read
		return resume, stop
	}
	client, server := s.newSides(0)
	resumeClient, stopClient := start(client)
	resumeServer, stopServer := start(server)

	var fromServer bool
	var err error
	for row, fromServer, err = dump.Next(); err == nil; row, fromServer, err = dump.Next() {
		if fromServer {
			resumeServer()
		} else {
			resumeClient()
		}
	}
	stopClient()
	stopServer()
	if err != io.EOF {
		return err // which is also why a side ended early
	}
	return errors.Join(failures...)
}

// pieceReader is an io.Reader of the pieces that next returns. It calls next only when the
// last piece is used up, and never again after an error.
type pieceReader struct {
	next   func() ([]byte, error)
	unread []byte
	err    error
}

func (r *pieceReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.unread, r.err = r.next()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
