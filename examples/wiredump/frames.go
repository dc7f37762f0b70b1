package main

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/gamewire/gamewire/examples/wiredump/internal/hextext"
	"github.com/gamewire/gamewire/frame"
)

// dumpFrame prints all of src as one datagram.
func (p *side) dumpFrame(src io.Reader) error {
	var datagram bytes.Buffer
	if _, err := datagram.ReadFrom(oneByteOver(src, p.opts.maxSize)); err != nil {
		return err
	}
	return p.printFrame(datagram.Bytes(), 0, 0)
}

// dumpFrameLines prints each datagram that src spells. A blank line is none.
func (p *side) dumpFrameLines(src hextext.Reader) error {
	var datagram bytes.Buffer
	for offset := int64(0); ; offset += int64(datagram.Len()) {
		line, ok := src.NextDatagram()
		if !ok {
			return nil
		}
		datagram.Reset()
		if n, err := datagram.ReadFrom(oneByteOver(src, p.opts.maxSize)); err != nil {
			return err
		} else if n == 0 {
			continue
		}
		if err := p.printFrame(datagram.Bytes(), offset, line); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

// oneByteOver gives just enough of src to show that it is over the limit.
func oneByteOver(src io.Reader, maxSize int) io.Reader {
	return io.LimitReader(src, min(int64(maxSize), math.MaxInt64-1)+1)
}

// printFrame prints one datagram. line is where text input spelled it, or 0 for binary input.
func (p *side) printFrame(datagram []byte, offset, line int64) error {
	if len(datagram) > p.opts.maxSize {
		return fmt.Errorf("the datagram is over the limit of %d bytes", p.opts.maxSize)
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
		p.payload(f.Payload)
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
