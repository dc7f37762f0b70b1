//go:build linux

package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"syscall"
	"time"
)

// player is one connection. It uses its socket directly, as Go's poller would wake a thread for
// each update. For the same reason it has the little of a WebSocket client that it needs.
type player struct {
	socket    int
	udp       int // a second socket, or 0
	protocol  protocol
	webSocket bool
	partial   []byte // the start of a WebSocket frame
	frame     []byte // is used again for each write
}

// dial connects to address. Unless path is empty, it upgrades the connection to a WebSocket.
func dial(address, path string, speaks protocol) (*player, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	conn.SetDeadline(time.Now().Add(patience))
	p := &player{protocol: speaks, webSocket: path != ""}
	if p.webSocket {
		p.partial, err = upgrade(conn, path)
		if err != nil {
			return nil, err
		}
	}
	p.socket, err = duplicate(conn.(*net.TCPConn))
	return p, err
}

// duplicate returns a descriptor of conn's socket that Go's poller does not know.
func duplicate(conn syscall.Conn) (socket int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	raw.Control(func(fd uintptr) { socket, err = syscall.Dup(int(fd)) })
	return socket, err
}

// upgrade returns the bytes that came behind the server's response.
func upgrade(conn net.Conn, path string) ([]byte, error) {
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", path, conn.RemoteAddr())
	buffered := bufio.NewReader(conn)
	response, err := http.ReadResponse(buffered, nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		return nil, fmt.Errorf("the upgrade got %s", response.Status)
	}
	return buffered.Peek(buffered.Buffered())
}

func (p *player) close() {
	syscall.Close(p.socket)
	if p.udp != 0 {
		syscall.Close(p.udp)
	}
}

// The first byte of a WebSocket frame that is a whole message.
const (
	binaryFrame = 0x82
	pingFrame   = 0x89
	pongFrame   = 0x8a
)

// receive handles what has arrived, without waiting.
func (p *player) receive(buf []byte, total *traffic) error {
	n, err := syscall.Read(p.socket, buf)
	switch {
	case err == syscall.EAGAIN:
		n = 0
	case err != nil:
		return err
	case n == 0:
		return io.ErrUnexpectedEOF
	}
	total.bytes += int64(n)
	if !p.webSocket {
		return p.protocol.receive(p, buf[:n], total)
	}
	rest := append(p.partial, buf[:n]...)
	defer func(start []byte) { p.partial = append(start[:0], rest...) }(rest)
	for {
		header, size := frameSize(rest)
		if header+size > len(rest) {
			return nil
		}
		payload := rest[header : header+size]
		switch rest[0] {
		case binaryFrame:
			err = p.protocol.receive(p, payload, total)
		case pingFrame:
			err = p.write(pongFrame, payload)
		default:
			err = fmt.Errorf("an unexpected frame: % x", rest[:header+size])
		}
		if err != nil {
			return err
		}
		rest = rest[header+size:]
	}
}

// frameSize returns the sizes of the header and payload of a server's frame. If b holds only a
// part of the header, their sum is over len(b).
func frameSize(b []byte) (header, payload int) {
	switch {
	case len(b) >= 2 && b[1] < 126:
		return 2, int(b[1])
	case len(b) >= 4 && b[1] == 126:
		return 4, int(binary.BigEndian.Uint16(b[2:]))
	case len(b) >= 10:
		return 10, int(binary.BigEndian.Uint64(b[2:]))
	}
	return 10, 0
}

// write sends under 126 bytes. On a WebSocket they go in a frame of that kind.
func (p *player) write(kind byte, b []byte) error {
	if p.webSocket {
		p.frame = append(p.frame[:0], kind, 0x80|byte(len(b)))
		p.frame = binary.BigEndian.AppendUint32(p.frame, rand.Uint32())
		for i, c := range b {
			p.frame = append(p.frame, c^p.frame[2+i%4])
		}
		b = p.frame
	}
	n, err := syscall.Write(p.socket, b)
	if err == nil && n < len(b) {
		return io.ErrShortWrite
	}
	return err
}
