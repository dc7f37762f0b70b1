package main

import (
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/inspect"
)

// printer writes records of named fields, as text or as JSON Lines. It writes
// only printable ASCII and line ends, whatever the content, and each write holds
// whole records.
type printer struct {
	dst  io.Writer
	json bool
	// short is the most rows to show of a content, or 0 for all.
	short int
	// A record starts with those of these that are set.
	arrived []byte // the time, already spelled
	conn    int64
	sender  string

	buf   []byte
	first bool // the next field is its record's first
	err   error
}

// buffers lends a printer its memory from a record's start until the next flush, so that
// an idle connection holds none.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// setTime sets the time that the next records show.
func (p *printer) setTime(t time.Time) {
	layout := "15:04:05.000"
	if p.json {
		layout = "2006-01-02T15:04:05.000000Z07:00"
	}
	p.arrived = t.AppendFormat(p.arrived[:0], layout)
}

func (p *printer) begin(offset int64) {
	if p.buf == nil {
		p.buf = *buffers.Get().(*[]byte)
	}
	p.open()
	if len(p.arrived) > 0 {
		p.word("time", string(p.arrived))
	}
	if p.conn != 0 {
		p.number("conn", p.conn)
	}
	if p.sender != "" {
		p.word("sender", p.sender)
	}
	p.number("offset", offset)
}

func (p *printer) open() {
	p.first = true
	p.either("", "{")
}

func (p *printer) end() {
	p.either("\n", "}\n")
	if len(p.buf) >= 64<<10 {
		p.flush()
	}
}

// flush returns the first error of any write.
func (p *printer) flush() error {
	if len(p.buf) > 0 && p.err == nil {
		_, p.err = p.dst.Write(p.buf)
	}
	if p.buf != nil {
		empty := p.buf[:0]
		buffers.Put(&empty)
		p.buf = nil
	}
	return p.err
}

func (p *printer) either(text, json string) {
	if p.json {
		text = json
	}
	p.buf = append(p.buf, text...)
}

func (p *printer) name(name string) {
	if p.first {
		p.either("", `"`)
	} else {
		p.either(" ", `,"`)
	}
	p.first = false
	p.buf = append(p.buf, name...)
	p.either("=", `":`)
}

func (p *printer) number(name string, n int64) {
	p.name(name)
	p.buf = strconv.AppendInt(p.buf, n, 10)
}

// word is for this program's own words, never a peer's.
func (p *printer) word(name, word string) {
	p.name(name)
	p.either("", `"`)
	p.buf = append(p.buf, word...)
	p.either("", `"`)
}

func (p *printer) hex(name string, b []byte) {
	p.name(name)
	p.either("", `"`)
	p.buf = hex.AppendEncode(p.buf, b)
	p.either("", `"`)
}

// list holds n records, whose fields item prints. It comes last in its record.
func (p *printer) list(name string, n int, item func(i int)) {
	if p.json {
		p.name(name)
	}
	p.either("", "[")
	for i := range n {
		if i > 0 {
			p.either("", ",")
		}
		p.either("\n  ", "")
		p.open()
		item(i)
		p.either("", "}")
	}
	p.either("", "]")
}

// content prints b's size and bytes. In text those take rows of their own, so it must be
// the last field of its record.
func (p *printer) content(b []byte) {
	p.number("size", int64(len(b)))
	if p.short > 0 && p.short <= (len(b)-1)/rowLen {
		p.number("omitted", int64(len(b)-p.short*rowLen))
		b = b[:p.short*rowLen]
	}
	if p.json {
		p.hex("content", b)
		return
	}
	p.buf = slices.Grow(p.buf, (len(b)/rowLen+1)*len(blank))
	for at := 0; at < len(b); at += rowLen {
		p.buf = appendRow(p.buf, at, b[at:min(at+rowLen, len(b))])
	}
}

const (
	rowLen = inspect.BytesPerItem
	blank  = "\n    00000000                                                   |................|"
)

// appendRow is several times faster than [hex.Dumper], which writes byte by byte.
func appendRow(dst []byte, at int, row []byte) []byte {
	const (
		offsetAt, hexAt = 5, 15
		textAt          = len(blank) - rowLen - 1
		digits          = "0123456789abcdef"
	)
	start := len(dst)
	dst = append(dst, blank...)
	line := (*[len(blank)]byte)(dst[start:])
	hex.Encode(line[offsetAt:], binary.BigEndian.AppendUint32(make([]byte, 0, 4), uint32(at)))
	for i, b := range row {
		line[hexAt+3*i], line[hexAt+3*i+1], line[textAt+i] = digits[b>>4], digits[b&15], shown[b]
	}
	return append(dst[:start+textAt+len(row)], '|')
}

// shown is each byte as the text column has it.
var shown = func() (table [256]byte) {
	for b := range table {
		table[b] = '.'
		if ' ' <= b && b <= '~' {
			table[b] = byte(b)
		}
	}
	return table
}()
