// Package wsstream watches one direction of a WebSocket (RFC 6455) from outside. It turns
// the handshake and the frames into the stream of bytes that the binary messages carry.
//
// A WebSocket library takes part in its connection: it answers pings and closes on errors.
// An observer must not, and sees masked and unmasked frames alike, so it reads them itself.
package wsstream

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strings"
)

const maxHeadLen = 64 << 10

// ErrPlainHTTP means that the bytes are HTTP, but no WebSocket follows.
var ErrPlainHTTP = errors.New("plain HTTP")

// IsHTTP reports whether src starts with an HTTP request or response. It takes nothing
// from src, and waits for no byte after the first that rules HTTP out. Read as a message's
// header, each of these starts would give a size of over 500 MB.
func IsHTTP(src *bufio.Reader) bool {
	for _, start := range []string{"GET /", "HTTP/1.", "POST /", "PUT /", "HEAD /", "DELETE /", "PATCH /", "OPTIONS /"} {
		for n := 1; ; n++ {
			if head, _ := src.Peek(n); string(head) != start[:n] {
				break
			} else if n == len(start) {
				return true
			}
		}
	}
	return false
}

// Reader gives the payloads of binary messages, with nothing between them.
type Reader struct {
	src  *bufio.Reader
	note func(string)

	left   int64 // of the frame's payload
	mask   [4]byte
	maskAt int
	inText bool // continuation frames belong to a text message
}

// NewReader reads an HTTP head from src, and returns a Reader if it starts a WebSocket.
// note is told of the handshake, of text messages and of the close, in printable ASCII.
func NewReader(src *bufio.Reader, note func(string)) (*Reader, error) {
	var head []byte
	for !bytes.HasSuffix(head, []byte("\n\r\n")) && !bytes.HasSuffix(head, []byte("\n\n")) {
		b, err := src.ReadByte()
		if err != nil {
			return nil, cutShort(err, "its HTTP head")
		}
		head = append(head, b)
		if len(head) > maxHeadLen {
			return nil, fmt.Errorf("websocket: the HTTP head is over %d bytes", maxHeadLen)
		}
	}
	line, header := parseHead(head)
	line, _, _ = strings.Cut(line, "?") // a query may hold a token
	refused := strings.HasPrefix(line, "HTTP/") && !strings.Contains(line, " 101")
	if refused || !isUpgrade(header) {
		return nil, fmt.Errorf("%w: %+.80q", ErrPlainHTTP, line)
	}
	note(fmt.Sprintf("WebSocket handshake: %+.80q", line))
	return &Reader{src: src, note: note}, nil
}

// parseHead returns a head's first line, and its fields as far as they can be read.
func parseHead(head []byte) (string, textproto.MIMEHeader) {
	r := textproto.NewReader(bufio.NewReader(bytes.NewReader(head)))
	line, _ := r.ReadLine()
	header, _ := r.ReadMIMEHeader()
	return line, header
}

func isUpgrade(header textproto.MIMEHeader) bool {
	return strings.EqualFold(header.Get("Upgrade"), "websocket")
}

func cutShort(err error, within string) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("websocket: the stream ends within %s", within)
	}
	return err
}

// Read gives payload as it arrives, without waiting for the end of a frame.
func (r *Reader) Read(p []byte) (int, error) {
	for r.left == 0 {
		if err := r.nextFrame(); err != nil {
			return 0, err
		}
	}
	return r.payload(p)
}

func (r *Reader) payload(p []byte) (int, error) {
	n, err := r.src.Read(p[:min(int64(len(p)), r.left)])
	if r.mask != [4]byte{} {
		for i := range p[:n] {
			p[i] ^= r.mask[(r.maskAt+i)&3]
		}
	}
	r.left, r.maskAt = r.left-int64(n), (r.maskAt+n)&3
	return n, cutShort(err, "a frame")
}

const (
	opContinuation = 0
	opText         = 1
	opBinary       = 2
	opClose        = 8
	opPing         = 9
	opPong         = 10
)

// nextFrame reads a frame's header, and the payload too unless it is binary.
func (r *Reader) nextFrame() error {
	if _, err := r.src.Peek(1); err != nil {
		return err
	}
	opcode, err := r.header()
	if err != nil {
		return cutShort(err, "a frame's header")
	}
	switch opcode {
	case opBinary, opText:
		r.inText = opcode == opText
	case opContinuation, opClose, opPing, opPong:
	default:
		return fmt.Errorf("websocket: opcode %d is unknown", opcode)
	}
	if opcode <= opBinary && !r.inText {
		return nil
	}
	size := r.left
	start := make([]byte, 0, min(size, 125))
	for len(start) < cap(start) && err == nil {
		var n int
		n, err = r.payload(start[len(start):cap(start)])
		start = start[:len(start)+n]
	}
	if err == nil {
		_, err = io.CopyN(io.Discard, r.src, r.left)
	}
	r.left = 0
	switch {
	case err != nil:
		return cutShort(err, "a frame")
	case opcode == opClose && size >= 2:
		r.note(fmt.Sprintf("WebSocket close %d %+q", binary.BigEndian.Uint16(start), start[2:]))
	case opcode == opClose:
		r.note("WebSocket close")
	case opcode < opClose:
		r.note(fmt.Sprintf("WebSocket text of %d bytes, which is no part of the stream: %+q", size, start))
	}
	return nil
}

func (r *Reader) header() (opcode byte, err error) {
	start, err := r.src.Peek(2)
	if err != nil {
		return 0, err
	}
	if start[0]&0x70 != 0 {
		return 0, errors.New("websocket: the frames use compression or another extension, which cannot be read")
	}
	opcode, r.left = start[0]&0x0f, int64(start[1]&0x7f)
	lengthLen, maskLen := 0, 4*int(start[1]>>7)
	if r.left == 126 {
		lengthLen, r.left = 2, 0
	} else if r.left == 127 {
		lengthLen, r.left = 8, 0
	}
	header, err := r.src.Peek(2 + lengthLen + maskLen)
	if err != nil {
		r.left = 0
		return 0, err
	}
	for _, b := range header[2 : 2+lengthLen] {
		r.left = r.left<<8 | int64(b)
	}
	if r.left < 0 {
		r.left = 0
		return 0, errors.New("websocket: a frame's length is negative")
	}
	r.mask, r.maskAt = [4]byte{}, 0
	copy(r.mask[:], header[2+lengthLen:])
	_, err = r.src.Discard(len(header))
	return opcode, err
}
