package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/cloudwego/netpoll"
	"github.com/libp2p/go-msgio"
	"github.com/tinylib/msgp/msgp"

	"github.com/gamewire/gamewire/internal/dev/bench/pb"
	"github.com/gamewire/gamewire/message"
)

// contentSize reads a header's Size, with the check that any server needs.
func contentSize(header []byte) (int, error) {
	size := binary.LittleEndian.Uint32(header[2:])
	if size > message.DefaultMaxSize {
		return 0, message.ErrTooLarge
	}
	return int(size), nil
}

func splitMessages(data []byte, _ bool) (int, []byte, error) {
	if len(data) < 6 {
		return 0, nil, nil
	}
	size, err := contentSize(data)
	if err != nil || len(data) < 6+size {
		return 0, nil, err
	}
	return 6 + size, data[:6+size], nil
}

func newScanner(src io.Reader, buf []byte, split bufio.SplitFunc) *bufio.Scanner {
	s := bufio.NewScanner(src)
	s.Buffer(buf, 2*message.DefaultMaxSize)
	s.Split(split)
	return s
}

func readScanner(s *bufio.Scanner) (sum int) {
	for s.Scan() {
		b := s.Bytes()
		sum += touch(b[0], b[1], b[6:])
	}
	return sum
}

func readScannerClone(s *bufio.Scanner) (sum int) {
	for s.Scan() {
		b := s.Bytes()
		content := bytes.Clone(b[6:])
		kept = content
		sum += touch(b[0], b[1], content)
	}
	return sum
}

func readPeek(r *bufio.Reader) (sum int) {
	for {
		header, err := r.Peek(6)
		if err != nil {
			return sum
		}
		b := must(r.Peek(6 + must(contentSize(header))))
		sum += touch(b[0], b[1], b[6:])
		r.Discard(len(b))
	}
}

func readFull(r *bufio.Reader) (sum int) {
	header := make([]byte, 6)
	for {
		if _, err := io.ReadFull(r, header); err != nil {
			return sum
		}
		content := make([]byte, must(contentSize(header)))
		must(io.ReadFull(r, content))
		kept = content
		sum += touch(header[0], header[1], content)
	}
}

// readMsgio reads into one buffer, which beats go-msgio's pool.
func readMsgio(src io.Reader) (sum int) {
	r := msgio.NewReader(src)
	for {
		n, err := r.Read(scratch)
		if err != nil {
			return sum
		}
		sum += touch(scratch[0], scratch[1], scratch[2:n])
	}
}

var scratch = make([]byte, message.DefaultMaxSize)

func readNetpoll(src io.Reader, count int) (sum int) {
	r := netpoll.NewReader(src)
	for i := range count {
		header := must(r.Next(6))
		content := must(r.Next(must(contentSize(header))))
		sum += touch(header[0], header[1], content)
		if i%32 == 0 || len(content) > 4096 {
			check(r.Release())
		}
	}
	check(r.Release())
	return sum
}

// readProto decodes in place, with no copy and no allocation.
func readProto(r *bufio.Reader) (sum int) {
	var m pb.Envelope
	for {
		size, err := binary.ReadUvarint(r)
		if err != nil {
			return sum
		}
		m.Class, m.Flag = 0, 0
		check(m.UnmarshalVTUnsafe(must(r.Peek(int(size)))))
		sum += touch(uint8(m.Class), uint8(m.Flag), m.Content)
		r.Discard(int(size))
	}
}

func readMsgp(r *msgp.Reader, count int) (sum int) {
	for range count {
		class, flag := must(r.ReadUint8()), must(r.ReadUint8())
		sum += touch(class, flag, must(r.ReadBytes(scratch)))
	}
	return sum
}
