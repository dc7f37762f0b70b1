package main

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"net"
	"sync/atomic"

	"github.com/gamewire/gamewire/frame"
)

// lossOneIn is the loss each way, of logins and probes as much as of data.
const lossOneIn = 20

// payload returns a checksum, a sender's key, a number and some filler.
func payload(key, number uint32) []byte {
	b := binary.LittleEndian.AppendUint32(make([]byte, 4, 12+200), key)
	b = binary.LittleEndian.AppendUint32(b, number)
	for i := range number % 200 {
		b = append(b, byte(key+number*i))
	}
	binary.LittleEndian.PutUint32(b, crc32.ChecksumIEEE(b[4:]))
	return b
}

// direction is the byte of a payload's checksum that decides its fate that way.
// So the soak knows which frames to expect, and any other loss is a fault.
type direction int

const (
	up direction = iota
	down
)

func (d direction) loses(payload []byte) bool { return payload[d]%lossOneIn == 0 }

// link is a client's socket with a bad network behind it.
type link struct {
	net.PacketConn
	written *atomic.Uint64 // datagrams that really went to the server, from all links
	cut     atomic.Bool
}

func (l *link) loses(d direction, datagram []byte) bool {
	if payload, ok := frame.ViewData(datagram); ok && len(payload) > int(d) {
		return d.loses(payload)
	}
	return l.cut.Load() || rand.N(lossOneIn) == 0
}

func (l *link) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, from, err := l.PacketConn.ReadFrom(b); err != nil || !l.loses(down, b[:n]) {
			return n, from, err
		}
	}
}

func (l *link) WriteTo(b []byte, to net.Addr) (int, error) {
	if l.loses(up, b) {
		return len(b), nil
	}
	return len(b), l.inject(b, to)
}

// inject writes with no loss.
func (l *link) inject(b []byte, to net.Addr) error {
	_, err := l.PacketConn.WriteTo(b, to)
	if err == nil {
		l.written.Add(1)
	}
	return err
}
