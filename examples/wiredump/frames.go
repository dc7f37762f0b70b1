package main

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/gamewire/gamewire/frame"
)

// dumpFrame prints all of src as one datagram.
func dumpFrame(src io.Reader, maxSize int, p *printer) error {
	var datagram bytes.Buffer
	if _, err := datagram.ReadFrom(oneByteOver(src, maxSize)); err != nil {
		return err
	}
	return printFrame(datagram.Bytes(), maxSize, 0, 0, p)
}

// dumpFrameLines prints each line that is not blank as one datagram.
func dumpFrameLines(src *hexReader, maxSize int, p *printer) error {
	var datagram bytes.Buffer
	for offset := int64(0); src.nextLine(); offset += int64(datagram.Len()) {
		line := src.lineNumber
		datagram.Reset()
		if n, err := datagram.ReadFrom(oneByteOver(src, maxSize)); err != nil {
			return err
		} else if n == 0 {
			continue
		}
		if err := printFrame(datagram.Bytes(), maxSize, offset, line, p); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	return nil
}

// oneByteOver gives just enough of src to show that it is over the limit.
func oneByteOver(src io.Reader, maxSize int) io.Reader {
	return io.LimitReader(src, min(int64(maxSize), math.MaxInt64-1)+1)
}

// printFrame leaves out a line of 0.
func printFrame(datagram []byte, maxSize int, offset, line int64, p *printer) error {
	if len(datagram) > maxSize {
		return fmt.Errorf("the datagram is over the limit of %d bytes", maxSize)
	}
	f, err := frame.Parse(datagram)
	if err != nil {
		return err
	}
	p.begin(offset)
	if line != 0 {
		p.number("line", line)
	}
	p.number("type", int64(f.Type()))
	switch f := f.(type) {
	case frame.Data:
		p.word("frame", "data")
		p.content(f.Payload)
	case frame.Text:
		p.word("frame", "text")
		p.number("from", int64(f.From))
		p.number("to", int64(f.To))
		p.content([]byte(f.Body))
	case frame.Login:
		p.word("frame", "login")
		p.content([]byte(f.Name))
	case frame.Logout:
		p.word("frame", "logout")
		p.number("id", int64(f.ID))
	case frame.User:
		p.word("frame", "user")
		p.number("id", int64(f.ID))
		p.content([]byte(f.Name))
	case frame.Probe:
		p.word("frame", "probe")
		p.number("missed", int64(f.Missed))
	case frame.Alive:
		p.word("frame", "alive")
	case frame.Raw:
		p.word("frame", "raw")
		p.content(f.Payload)
	}
	p.end()
	return nil
}
