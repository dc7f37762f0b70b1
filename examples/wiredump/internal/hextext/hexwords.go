package hextext

import (
	"bytes"
	"strconv"
)

// Why hex is refused. Each of these could be read in two ways.
const (
	oddDigits    = "an odd number of digits: write two for each byte, and remove any offset column; if the numbers are decimal, use -decimal"
	widePrefixed = "0x takes one or two digits, since a wider number has no certain byte order: write each byte by itself, and remove any offset column"
	maybeDecimal = "in a list with commas or 0x, a number without 0x may be decimal: if all are, use -decimal in place of -hex; if they are hex, write 0x before every byte, or use only spaces"
	strayComma   = "this comma follows no byte"
	strayJoiner  = "a dash or a colon must stand between two bytes of two digits each: remove any offset column"
	wrappedLine  = "the line ends in a dash or a colon, as if it went on: put each datagram on one line"
	mixedColons  = "only some bytes of this line are joined by colons: remove any time or offset before the data"
	offsetColumn = "this looks like a dump's offset column: give a whole dump from xxd, hexdump -C or Wireshark, or remove the column; if it is data, put a space after every byte"
	textColumn   = "this looks like a dump's text column: remove it, or if it is data, put only one space before it"
)

// wideGap is a tab or several spaces, which set a dump's columns apart.
const wideGap = 2

// word is a run of hex digits, with what came before it.
type word struct {
	column   int64 // 0 until it starts
	text     [16]byte
	n        int
	prefixed bool // by 0x
	long     bool // it outgrew text, so it is admitted and its bytes go out as they come

	gap        int
	joiner     byte // a dash or a colon
	afterComma bool
}

func (w *word) digits() []byte { return w.text[:w.n] }

// line is what a line's earlier words tell about its next.
type line struct {
	words            int // counted up to 2
	prefixed, colons bool
	first            word     // held back while it may be an offset
	start            uint64   // the count of bytes before the line
	head             [32]byte // its first bytes, which a text column would repeat
}

func (h *hexReader) endWord() error {
	w := &h.word
	if w.column == 0 {
		return nil
	}
	if w.prefixed && w.n == 1 {
		w.text[0], w.text[1], w.n = '0', w.text[0], 2
	}
	if !w.long {
		if err := h.admit(); err != nil {
			return err
		}
	}
	switch {
	case w.n%2 != 0:
		return h.refuse(w.column, oddDigits)
	case h.line.words == 1 && w.n > 2:
		h.line.first = *w
	default:
		h.emit(w)
	}
	*w = word{}
	return nil
}

// admit checks a word against its line, before any of its bytes go out.
func (h *hexReader) admit() error {
	w, l := &h.word, &h.line
	if l.first.n > 0 && isOffset(&l.first, w, l.start) {
		return h.refuse(l.first.column, offsetColumn)
	}
	h.release()
	switch {
	case w.prefixed && w.n != 2:
		return h.refuse(w.column, widePrefixed)
	case w.afterComma && !w.prefixed, l.words > 0 && w.prefixed != l.prefixed:
		return h.refuse(w.column, maybeDecimal)
	case w.joiner != 0 && (w.gap > 0 || w.n > 2):
		return h.refuse(w.column, strayJoiner)
	case l.words > 1 && l.colons != (w.joiner == ':'):
		return h.refuse(w.column, mixedColons)
	case w.gap == wideGap && !w.prefixed && bytes.HasPrefix(bytes.TrimLeft(l.head[:], " "), w.digits()):
		return h.refuse(w.column, textColumn)
	}
	l.words, l.prefixed, l.colons = min(l.words+1, 2), w.prefixed, w.joiner == ':'
	return nil
}

// release gives out the line's first word, now that it is known to be data.
func (h *hexReader) release() {
	h.emit(&h.line.first)
	h.line.first.n = 0
}

// isOffset reports whether a line's first word may be its place in a dump. It may
// if it is the count of bytes before it. A dump that was cut shows by a padded or
// round number that is set apart from the next word, or is wider.
func isOffset(first, next *word, before uint64) bool {
	d := first.digits()
	value, _ := strconv.ParseUint(string(d), 16, 64)
	padded := d[0] == '0' || d[len(d)-1] == '0'
	return value == before || padded && (next.gap == wideGap || next.n < len(d) && len(d) <= 8)
}

func (h *hexReader) punctuation(c byte) error {
	w := &h.word
	if c != ',' && (w.n != 2 || w.prefixed || w.long) {
		if w.prefixed && w.n > 2 {
			return h.refuse(w.column, widePrefixed)
		}
		return h.refuse(h.column, strayJoiner)
	}
	if c == ',' && w.column != 0 && !w.prefixed {
		return h.refuse(w.column, maybeDecimal)
	}
	if err := h.endWord(); err != nil {
		return err
	}
	switch {
	case c != ',':
		w.joiner = c
	case w.afterComma || !h.line.prefixed:
		return h.refuse(h.column, strayComma)
	default:
		w.afterComma = true
	}
	return nil
}
