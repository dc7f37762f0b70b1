package hextext

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// maxRepeated bounds the bytes that one "*" line stands for, so that a mistyped offset is
// refused rather than followed for hours.
const maxRepeated = 64 << 20

// Dump reads rows of an offset, hex and an optional text column. Each offset must count
// the bytes before it, and each text column must agree with its hex.
type Dump struct {
	lines     *bufio.Scanner
	line      int64
	datagrams bool

	// In Wireshark's Follow Stream, the rows that are indented further than clientIndent
	// are the server's, and each side counts its own offsets.
	twoSided     bool
	clientIndent int
	counts       [2]uint64

	last    []byte // the last row's bytes
	starred bool   // a "*" line has come, and no offset since
	repeats uint64 // of last, before next is given
	next    *row   // read, and not yet given
	spare   row

	unread []byte // of the last piece, for Read
	paused bool   // at the start of a datagram, until NextDatagram is called
	err    error
}

func newDump(src *bufio.Reader, datagrams bool) *Dump {
	d := &Dump{datagrams: datagrams}
	text := io.Reader(src)
	// The first row must say who sent it, which depends on how later rows are indented.
	// So a dump that may have two sides is read whole. That of xxd or hexdump is streamed.
	var first row
	first.parse(0, bytes.TrimRight(peekLine(src), " \t")) // readRow reports any fault in it
	if !first.oneSided {
		whole, err := io.ReadAll(src)
		d.clientIndent, d.twoSided = findSides(whole)
		text, d.err = bytes.NewReader(whole), err
	}
	d.lines = bufio.NewScanner(text)
	d.lines.Split(scanLines)
	if d.twoSided && datagrams {
		d.err = errors.New("hex: Follow Stream's Hex Dump does not show where each datagram ends: show the data as Raw, which has one on each line")
	}
	return d
}

// peekLine returns src's text up to the end of its first line that is not blank.
func peekLine(src *bufio.Reader) []byte {
	for {
		text, _ := src.Peek(src.Buffered())
		start := bytes.TrimLeft(plainSpaces(text), " \t\r\n\ufeff")
		if end := bytes.IndexAny(start, "\r\n"); end >= 0 {
			return start[:end]
		}
		start = bytes.Clone(start) // the next Peek may move the buffer
		if _, err := src.Peek(len(text) + 1); err != nil {
			return start
		}
	}
}

// findSides returns the least indent of the rows, and whether they count from 0 at two indents.
func findSides(text []byte) (least int, two bool) {
	lines := bufio.NewScanner(bytes.NewReader(text))
	lines.Split(scanLines)
	first := -1
	for lines.Scan() {
		indent, rest := cutIndent(lines.Bytes())
		switch {
		case !bytes.HasPrefix(rest, []byte("00000000 ")):
		case first < 0:
			first = indent
		case indent != first:
			return min(first, indent), true
		}
	}
	return 0, false
}

// scanLines is bufio.ScanLines, but a carriage return by itself ends a line too.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	if advance == 0 && len(data) > 0 {
		line = data[:len(data)-1] // a last carriage return may be half of a line end
	}
	if i := bytes.IndexByte(line, '\r'); i >= 0 {
		return i + 1, data[:i], nil
	} else if advance == 0 {
		return 0, nil, nil
	}
	return advance, line, err
}

// TwoSided reports whether the dump has both directions of a connection. If so, read it
// with [Dump.Next] and not with Read.
func (d *Dump) TwoSided() bool { return d.twoSided }

// Next returns the bytes of the next row, which are valid until the next call.
func (d *Dump) Next() (piece []byte, fromServer bool, err error) {
	for d.next == nil && d.err == nil {
		d.err = d.readRow()
	}
	switch {
	case d.next == nil || d.paused:
		return nil, false, cmp.Or(d.err, io.EOF)
	case d.repeats > 0:
		d.repeats--
		return d.last, false, nil
	}
	d.last, fromServer = append(d.last[:0], d.next.bytes...), d.sideOf(d.next) == 1
	d.next = nil
	return d.last, fromServer, nil
}

// Read implements [Reader].
func (d *Dump) Read(p []byte) (n int, err error) {
	for len(d.unread) == 0 && err == nil {
		d.unread, _, err = d.Next()
	}
	n = copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, err
}

// NextDatagram implements [Reader].
func (d *Dump) NextDatagram() (line int64, ok bool) {
	if d.line == 0 {
		return 1, true // an empty one, which ends where the first row starts
	}
	d.paused = false
	return d.line, d.next != nil
}

func (d *Dump) sideOf(r *row) int {
	if d.twoSided && r.indent > d.clientIndent {
		return 1
	}
	return 0
}

// readRow reads one line. If that is a row, it checks its offset and sets d.next.
func (d *Dump) readRow() error {
	d.line++
	if !d.lines.Scan() {
		if errors.Is(d.lines.Err(), bufio.ErrTooLong) {
			return d.refuse("the line is too long for a row of a dump")
		} else if d.starred && d.lines.Err() == nil {
			return d.refuse(`the dump ends after "*", so the number of repeated rows is unknown`)
		}
		return cmp.Or(d.lines.Err(), io.EOF)
	}
	indent, text := cutIndent(d.lines.Bytes())
	text = bytes.TrimRight(text, " \t")
	switch {
	case len(text) == 0:
		return nil
	case string(text) == "*" && len(d.last) > 0 && !d.twoSided:
		d.starred = true
		return nil
	}
	r := &d.spare
	if reason := r.parse(indent, text); reason != "" {
		return d.refuse(reason)
	}
	count := &d.counts[d.sideOf(r)]
	switch gap := r.offset - *count; {
	case d.starred && r.offset >= *count && gap%uint64(len(d.last)) == 0 && gap <= maxRepeated:
		d.repeats, d.starred = gap/uint64(len(d.last)), false
	case d.starred:
		return d.refuse(fmt.Sprintf(`the offset is %#x, which the "*" at %#x cannot reach by repeating its row for up to %d MiB`, r.offset, *count, maxRepeated>>20))
	case d.datagrams && r.offset == 0:
		d.paused = true
	case gap != 0 && *count == 0:
		return d.refuse(fmt.Sprintf("the dump starts at offset %#x, so its first rows are missing: give all of it, or dump only the bytes that you want", r.offset))
	case gap != 0:
		return d.refuse(fmt.Sprintf("the offset is %#x, but %#x bytes came before it: a row is missing, repeated or from another dump", r.offset, *count))
	case d.datagrams && r.offset%16 != 0 && len(r.bytes) > 0:
		return d.refuse("the offsets go on after a short row, so they do not show where each datagram ends: start each at offset 0, or put each on one line of plain hex")
	}
	*count, d.next = r.offset+uint64(len(r.bytes)), r
	return nil
}

func (d *Dump) refuse(reason string) error { return fmt.Errorf("hex: line %d: %s", d.line, reason) }
