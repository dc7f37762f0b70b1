//go:build amd64 || arm64

package datagram

import (
	"encoding/binary"
	"net"
	"net/netip"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"
)

// batched is the carrier of a UDP socket on Linux. It moves many datagrams in each system call,
// with recvmmsg and sendmmsg.
//
// Those calls cannot block, so it does not tell Go's scheduler of them. That would wake the
// scheduler's monitor thread for each input, which took a fifth of a server's time.
type batched struct {
	raw     syscall.RawConn
	in, out batch
	buffers [batchSize][MaxSize + 1]byte
}

const batchSize = 32

// batch is the arguments of one system call.
type batch struct {
	headers   [batchSize]header
	vectors   [batchSize]syscall.Iovec
	addresses [batchSize]socketAddress
}

// header is Linux's struct mmsghdr.
type header struct {
	syscall.Msghdr
	size uint32
}

func newCarrier(conn net.PacketConn) carrier {
	if udp, ok := conn.(*net.UDPConn); ok {
		if raw, err := udp.SyscallConn(); err == nil {
			return newBatched(raw)
		}
	}
	return &oneByOne{conn: conn}
}

func newBatched(raw syscall.RawConn) *batched {
	c := &batched{raw: raw}
	for i := range batchSize {
		c.in.set(i, c.buffers[i][:])
	}
	return c
}

// set makes a header point at its address and at data.
func (b *batch) set(i int, data []byte) {
	b.vectors[i] = syscall.Iovec{Base: unsafe.SliceData(data), Len: uint64(len(data))}
	b.headers[i].Msghdr = syscall.Msghdr{Name: &b.addresses[i][0], Namelen: syscall.SizeofSockaddrInet6, Iov: &b.vectors[i], Iovlen: 1}
}

// call makes recvmmsg or sendmmsg with the first count headers, and returns how many it has used.
func (b *batch) call(trap, fd uintptr, count int) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(&b.headers)), uintptr(count), syscall.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

func (c *batched) read(handle func([]byte, Addr)) error {
	var errno syscall.Errno
	err := c.raw.Read(func(fd uintptr) (done bool) {
		var n int
		n, errno = c.in.call(syscall.SYS_RECVMMSG, fd, batchSize)
		for i := range n {
			handle(c.buffers[i][:c.in.headers[i].size], Addr{ip: c.in.addresses[i].get()})
		}
		// A batch that is not full has emptied the socket, so waiting at once saves a call.
		return n == batchSize || errno != 0 && errno != syscall.EAGAIN
	})
	if err == nil && errno != 0 {
		return errno
	}
	return err
}

func (c *batched) write(q outgoing) {
	left := q.datagrams
	c.raw.Write(func(fd uintptr) (done bool) {
		for len(left) > 0 {
			count := min(len(left), batchSize)
			for i, d := range left[:count] {
				c.out.set(i, q.bytes[d.start:d.end])
				c.out.addresses[i].put(d.to.ip)
			}
			sent, errno := c.out.call(sendmmsg(), fd, count)
			if errno == syscall.EAGAIN {
				return false
			}
			left = left[max(sent, 1):] // any other error is about the first datagram alone
		}
		return true
	})
}

// sendmmsg returns the number of that system call, which package syscall lacks on amd64.
func sendmmsg() uintptr {
	if runtime.GOARCH == "amd64" {
		return 307
	}
	return 269
}

// socketAddress is a struct sockaddr_in or sockaddr_in6. Both start with the family and the port.
type socketAddress [syscall.SizeofSockaddrInet6]byte

func (a *socketAddress) get() netip.AddrPort {
	port := binary.BigEndian.Uint16(a[2:])
	if binary.NativeEndian.Uint16(a[0:]) == syscall.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:8])), port)
	}
	ip := netip.AddrFrom16([16]byte(a[8:24]))
	if scope := binary.NativeEndian.Uint32(a[24:]); scope != 0 {
		ip = ip.WithZone(strconv.Itoa(int(scope)))
	}
	return netip.AddrPortFrom(ip, port)
}

// put is the reverse of get.
func (a *socketAddress) put(address netip.AddrPort) {
	*a = socketAddress{}
	binary.BigEndian.PutUint16(a[2:], address.Port())
	ip := address.Addr()
	if ip.Is4() {
		binary.NativeEndian.PutUint16(a[0:], syscall.AF_INET)
		*(*[4]byte)(a[4:8]) = ip.As4()
		return
	}
	binary.NativeEndian.PutUint16(a[0:], syscall.AF_INET6)
	*(*[16]byte)(a[8:24]) = ip.As16()
	if ip.Zone() != "" {
		scope, _ := strconv.Atoi(ip.Zone()) // get wrote it
		binary.NativeEndian.PutUint32(a[24:], uint32(scope))
	}
}
