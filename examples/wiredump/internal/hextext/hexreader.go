package hextext

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// hexReader gives the bytes that hex text spells. It holds a few words at most,
// however long a line is. This file cuts the text into words, and hexwords.go
// judges them.
type hexReader struct {
	src *bufio.Reader
	// With byLine, each line ends in io.EOF until NextDatagram is called.
	byLine, paused bool

	lineNumber, column int64
	afterCR            bool
	word               word // the one being read
	line               line

	out   bytes.Buffer
	count uint64 // of all bytes so far
	err   error
}

func newHexReader(src io.Reader, byLine bool) *hexReader {
	return &hexReader{src: bufio.NewReaderSize(src, bufferSize), byLine: byLine, lineNumber: 1}
}

// Read gives every byte before a refusal, and then the refusal.
func (h *hexReader) Read(p []byte) (int, error) {
	for h.out.Len() == 0 {
		if h.err != nil || h.paused {
			return 0, cmp.Or(h.err, io.EOF)
		}
		h.err = h.scan()
	}
	return h.out.Read(p)
}

// NextDatagram implements [Reader].
func (h *hexReader) NextDatagram() (line int64, ok bool) {
	h.paused = false
	return h.lineNumber, h.err == nil
}

// scan waits for one character, and goes on while more are at hand.
func (h *hexReader) scan() error {
	r, _, err := h.src.ReadRune()
	if err == io.EOF {
		return cmp.Or(h.endLine(), io.EOF)
	} else if err != nil {
		return err
	}
	err = h.step(r)
	text, _ := h.src.Peek(h.src.Buffered())
	h.out.Grow(len(text))
	used := 0
	for err == nil && !h.paused && used < len(text) && text[used] < utf8.RuneSelf {
		err = h.step(rune(text[used]))
		used++
		if err == nil && h.word.n == 0 {
			used += h.repeat(text[used:])
		}
	}
	h.src.Discard(used)
	return err
}

func (h *hexReader) step(r rune) error {
	afterCR := h.afterCR
	h.afterCR = r == '\r'
	if r == '\n' && afterCR || r == byteOrderMark && h.column == 0 {
		return nil
	}
	h.column++
	w := &h.word
	switch {
	case r < utf8.RuneSelf && nibbles[r] != notHex:
		return h.digit(byte(r))
	case r == '\n' || r == '\r':
		return h.endLine()
	case r == ',' || r == '-' || r == ':':
		return h.punctuation(byte(r))
	case unicode.IsSpace(r):
		err := h.endWord()
		w.gap = min(w.gap+1, wideGap)
		if r == '\t' {
			w.gap = wideGap
		}
		return err
	case (r == 'x' || r == 'X') && string(w.digits()) == "0" && !w.prefixed && !w.long:
		w.prefixed, w.n = true, 0
		return nil
	}
	return h.stray(r)
}

// Judging each character is slow, and most text spells every byte in the same way. So
// repeat takes the bytes that are spelled just as the last one was, and returns the length
// of their text.
func (h *hexReader) repeat(text []byte) int {
	var prefix, suffix string
	switch w, l := &h.word, &h.line; {
	case w.long:
	case w.column != 0 || l.words < 2 || l.colons != (w.joiner == ':'):
		return 0
	case l.prefixed && w.afterComma && w.gap == 1:
		prefix, suffix = "0x", ", "
	case !l.prefixed && w.joiner == 0 && w.gap == 1:
		suffix = " "
	case w.joiner != 0 && w.gap == 0:
		suffix = string(rune(w.joiner))
	default:
		return 0
	}
	out, used := h.out.AvailableBuffer(), 0
	for at, size := len(prefix), len(prefix)+2+len(suffix); used+size <= len(text); used += size {
		unit := text[used : used+size]
		high, low := nibbles[unit[at]], nibbles[unit[at+1]]
		if high|low == notHex || !startsWith(unit, prefix) || !startsWith(unit[at+2:], suffix) {
			break
		}
		out = append(out, high<<4|low)
	}
	h.write(out)
	h.column += int64(used)
	return used
}

// startsWith is for an s of up to two bytes, which b is long enough to hold.
func startsWith(b []byte, s string) bool {
	return s == "" || b[0] == s[0] && b[len(s)-1] == s[len(s)-1]
}

func (h *hexReader) digit(c byte) error {
	w := &h.word
	if w.column == 0 {
		w.column = h.column
	}
	if w.n == len(w.text) {
		if err := h.admit(); err != nil {
			return err
		}
		h.emit(w)
		w.long, w.n = true, 0
	}
	w.text[w.n] = c
	w.n++
	if w.long && w.n == 2 {
		h.emit(w)
		w.n = 0
	}
	return nil
}

func (h *hexReader) endLine() error {
	if err := h.endWord(); err != nil {
		return err
	}
	if h.byLine && h.word.joiner != 0 {
		return h.refuse(h.column, wrappedLine)
	}
	h.release()
	// A comma carries a list on to the next line.
	h.word, h.line = word{afterComma: h.word.afterComma && !h.byLine}, line{start: h.count}
	h.lineNumber, h.column, h.paused = h.lineNumber+1, 0, h.byLine
	return nil
}

// stray refuses a character that has no place in hex.
func (h *hexReader) stray(r rune) error {
	// Digits after a wide gap may be the start of a text column.
	if w := &h.word; w.column != 0 && (w.prefixed || w.gap == wideGap && h.line.words > 0) {
		h.line.first.n = 0
	} else if w.column == 0 || w.long || h.admit() == nil {
		h.release()
		h.emit(w)
	}
	if r == 0 || r == utf8.RuneError {
		return h.refuse(h.column, notText+"-hex")
	}
	if r == '[' || r == '{' {
		return h.refuse(h.column, fmt.Sprintf("%+q is not hex: if the numbers are decimal, use -decimal; if they are hex, remove the brackets", r))
	}
	return h.refuse(h.column, fmt.Sprintf("%+q is not hex: keep only the bytes, with no text column, brackets or comments", r))
}

// emit gives out the whole bytes among w's digits.
func (h *hexReader) emit(w *word) {
	out := h.out.AvailableBuffer()
	for d := w.digits(); len(d) >= 2; d = d[2:] {
		out = append(out, nibbles[d[0]]<<4|nibbles[d[1]])
	}
	h.write(out)
}

func (h *hexReader) write(b []byte) {
	if at := h.count - h.line.start; at < uint64(len(h.line.head)) {
		copy(h.line.head[at:], b)
	}
	h.out.Write(b)
	h.count += uint64(len(b))
}

func (h *hexReader) refuse(column int64, reason string) error {
	return fmt.Errorf("hex: line %d, column %d: %s", h.lineNumber, column, reason)
}

const notHex = 0xff

// nibbles is each hex digit's value, and otherwise notHex.
var nibbles = func() (table [256]byte) {
	copy(table[:], bytes.Repeat([]byte{notHex}, len(table)))
	for value := range byte(16) {
		table["0123456789abcdef"[value]], table["0123456789ABCDEF"[value]] = value, value
	}
	return table
}()
