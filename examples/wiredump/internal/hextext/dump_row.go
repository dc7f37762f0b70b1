package hextext

import (
	"bytes"
	"unicode/utf8"
)

// row is one line of a dump. hexdump's last line has an offset and no bytes.
type row struct {
	indent   int
	offset   uint64
	bytes    []byte
	oneSided bool // it has xxd's colon or hexdump's bars, so it is not from Follow Stream
}

// cutIndent returns the width of a line's indent, and the rest of the line.
func cutIndent(line []byte) (indent int, rest []byte) {
	line = plainSpaces(bytes.TrimPrefix(line, []byte(string(byteOrderMark))))
	rest = bytes.TrimLeft(line, " \t")
	blanks := line[:len(line)-len(rest)]
	return len(blanks) + 3*bytes.Count(blanks, []byte("\t")), rest
}

// parse reads a line that has no indent, and returns why it is refused, if it is.
//
// A text column can look like hex, so the layout decides where the hex ends. That is at a
// gap of two spaces, except that hexdump and Wireshark, whose rows have at most 16 bytes,
// may have such a gap in the middle.
func (r *row) parse(indent int, text []byte) (refusal string) {
	digits := hexDigits(text)
	if digits < 4 || digits > 16 {
		return "the line does not start with an offset, as the dump's other rows do: remove it"
	}
	r.indent, r.offset, r.bytes = indent, 0, r.bytes[:0]
	for _, c := range text[:digits] {
		r.offset = r.offset<<4 | uint64(nibbles[c])
	}
	text, isXXD := bytes.CutPrefix(text[digits:], []byte(":"))
	r.oneSided = isXXD
	var group []byte
	for isXXD || len(r.bytes) < 16 {
		rest := bytes.TrimLeft(text, " \t")
		gap, n := len(text)-len(rest), hexDigits(rest)
		sameColumn := gap == 1 && text[0] == ' ' || gap > 0 && len(r.bytes) == 0 || gap == 2 && len(r.bytes) == 8 && !isXXD
		if !sameColumn || n == 0 || n%2 != 0 || n > 2 && !isXXD || n < len(rest) && rest[n] != ' ' && rest[n] != '\t' {
			break
		}
		if n > 4 {
			return "groups of over two bytes may be in either byte order: run xxd without -e, -g or -b"
		}
		group, text = rest[:n], rest[n:]
		for i := 0; i < n; i += 2 {
			r.bytes = append(r.bytes, nibbles[group[i]]<<4|nibbles[group[i+1]])
		}
	}
	text = bytes.TrimLeft(text, " \t")
	if len(text) == 0 {
		// If a paste has squeezed the spaces, the last group may be the text column.
		if before := r.bytes[:len(r.bytes)-len(group)/2]; len(before) > 0 && spells(group, before) {
			return "the last group may be the text column: keep the dump's spaces, or use plain hex"
		}
		return ""
	}
	if spells(text, r.bytes) {
		return ""
	}
	if len(text) >= 2 && text[0] == '|' && text[len(text)-1] == '|' && spells(text[1:len(text)-1], r.bytes) {
		r.oneSided = true
		return ""
	}
	return "what follows the hex is not the text of its bytes: correct the row, or remove its text column"
}

func hexDigits(text []byte) (n int) {
	for n < len(text) && nibbles[text[n]] != notHex {
		n++
	}
	return n
}

// spells reports whether column shows data, apart from spaces. Tools differ on what stands
// for a byte that is not printable ASCII, so a dot or any character past ASCII may.
func spells(column, data []byte) bool {
	for _, b := range data {
		if b == ' ' {
			continue
		}
		for len(column) > 0 && column[0] == ' ' {
			column = column[1:]
		}
		r, size := utf8.DecodeRune(column)
		if printable := ' ' < b && b <= '~'; size == 0 || printable && r != rune(b) || !printable && r != '.' && r < utf8.RuneSelf {
			return false
		}
		column = column[size:]
	}
	return len(bytes.TrimLeft(column, " ")) == 0
}
