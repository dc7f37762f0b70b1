package hextext

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// decimalReader reads numbers with blanks, commas or brackets between them, as languages
// print a list of bytes. Java's bytes are signed, so -128 to -1 stand for 128 to 255.
type decimalReader struct {
	src *bufio.Reader
	// With byLine, each line ends in io.EOF until NextDatagram is called.
	byLine, paused bool

	line, column int64
	afterCR      bool
	number       []byte // the one being read
	mayBeComma   bool   // there has been a number since the last comma
	err          error
}

// NewDecimal returns a Reader of decimal numbers, such as "1,0,72," or "[1 0 72]". With
// datagrams, each line is one.
func NewDecimal(src io.Reader, datagrams bool) Reader {
	return &decimalReader{src: bufio.NewReaderSize(src, bufferSize), byLine: datagrams, line: 1}
}

// NextDatagram implements [Reader].
func (d *decimalReader) NextDatagram() (line int64, ok bool) {
	d.paused = false
	return d.line, d.err == nil
}

// Read waits for text only while it has no bytes to give.
func (d *decimalReader) Read(p []byte) (int, error) {
	out := p[:0]
	for len(out) < len(p) && d.err == nil && !d.paused && (len(out) == 0 || d.src.Buffered() > 0) {
		r, _, err := d.src.ReadRune()
		switch err {
		case nil:
			out, d.err = d.step(out, r)
		case io.EOF:
			out, err = d.step(out, '\n')
			d.err = cmp.Or(err, io.EOF)
		default:
			d.err = err
		}
	}
	if len(out) == 0 && len(p) > 0 {
		return 0, cmp.Or(d.err, io.EOF)
	}
	return len(out), nil
}

// step takes one character, and appends the byte that it ends, if any.
func (d *decimalReader) step(out []byte, r rune) ([]byte, error) {
	afterCR := d.afterCR
	d.afterCR = r == '\r'
	if r == '\n' && afterCR || r == byteOrderMark && d.column == 0 {
		return out, nil
	}
	d.column++
	switch {
	case '0' <= r && r <= '9', r == '-' && len(d.number) == 0:
		d.number = append(d.number, byte(r))
		if len(d.number) <= len("-128") {
			return out, nil
		}
		d.column++ // as if the number had ended; it is refused below
	case r == 0 || r == utf8.RuneError:
		return out, d.refuse(d.column, notText+"-decimal")
	case r != ',' && r != '[' && r != ']' && r != '{' && r != '}' && !unicode.IsSpace(r):
		return out, d.refuse(d.column, fmt.Sprintf("%+q is not decimal: keep only numbers, commas and brackets; if the bytes are hex, use -hex", r))
	}
	if digits := d.number; len(digits) > 0 {
		n, err := strconv.Atoi(string(digits))
		if start := d.column - int64(len(digits)); err != nil || n < -128 || n > 255 || digits[0] == '-' && (n == 0 || digits[1] == '0') {
			return out, d.refuse(start, "a byte is a number from 0 to 255, or from -128 if it is signed")
		} else if digits[0] == '0' && len(digits) > 1 {
			return out, d.refuse(start, "a number with a leading zero may be hex or octal: remove the zero, or use -hex")
		}
		out, d.number, d.mayBeComma = append(out, byte(n)), digits[:0], true
	}
	switch r {
	case ',':
		if !d.mayBeComma {
			return out, d.refuse(d.column, strayComma)
		}
		d.mayBeComma = false
	case '\n', '\r':
		d.line, d.column, d.paused = d.line+1, 0, d.byLine
	}
	return out, nil
}

func (d *decimalReader) refuse(column int64, reason string) error {
	return fmt.Errorf("decimal: line %d, column %d: %s", d.line, column, reason)
}
