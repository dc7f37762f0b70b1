// Package hextext reads bytes that are spelled as text: plain hex, lists of decimal
// numbers, and the dumps of xxd, hexdump -C and Wireshark. Text that could mean two things
// is refused with its line and the fix, after the bytes that came before it.
package hextext

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
)

const (
	bufferSize    = 64 << 10
	byteOrderMark = '\ufeff'
	notText       = "this is not UTF-8 text: if it is UTF-16, save it as UTF-8; if it is binary, leave out "
)

// Reader gives the bytes that some text spells.
type Reader interface {
	io.Reader
	// NextDatagram is for a Reader of datagrams, whose Read returns io.EOF at the end of
	// each one. It moves on to the next, which may be empty, and returns its line.
	NextDatagram() (line int64, ok bool)
}

// NewHex returns a Reader of plain hex or, if the first line starts with an offset column,
// a [*Dump]. With datagrams, each line of plain hex is one, and so is each whole dump.
func NewHex(src io.Reader, datagrams bool) Reader {
	text := bufio.NewReaderSize(src, bufferSize)
	if startsWithOffset(text) {
		return newDump(text, datagrams)
	}
	return newHexReader(text, datagrams)
}

var (
	// An offset has a colon, or is a padded or round number before a wide gap and one byte.
	offsetColumnStart = regexp.MustCompile(`^(?i:[0-9a-f]{4,16}: |(0[0-9a-f]{3,7}|[0-9a-f]{3,7}0)( {2,}|\t)[0-9a-f]{2}(\s|$))`)
	// Text that matches this could still go on to match offsetColumnStart, or cease to.
	undecided = regexp.MustCompile(`^(?i:[0-9a-f]{0,16}|[0-9a-f]{4,16}:|[0-9a-f]{4,8}([ \t]+[0-9a-f]{0,2}))$`)
)

// startsWithOffset looks at the first line that is not blank. The input may be live, so
// it waits for no more text than it needs.
func startsWithOffset(src *bufio.Reader) bool {
	for {
		text, _ := src.Peek(src.Buffered())
		start := bytes.TrimLeft(plainSpaces(text), " \t\r\n\ufeff")
		// A read may have ended within a byte order mark or a no-break space.
		if undecided.Match(bytes.TrimRight(start, "\xef\xbb\xc2")) {
			if _, err := src.Peek(len(text) + 1); err == nil {
				continue
			}
		}
		return offsetColumnStart.Match(start)
	}
}

// plainSpaces undoes the no-break spaces with which a web page or a mail keeps columns.
func plainSpaces(text []byte) []byte {
	if !bytes.Contains(text, []byte("\u00a0")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
}
