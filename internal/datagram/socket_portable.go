package datagram

import "net"

// oneByOne is the carrier that works on any system and connection. It makes a call for each datagram.
type oneByOne struct {
	conn net.PacketConn
	// Windows reports an error if a datagram does not fit the buffer. So this one has room
	// for any datagram, and read cuts an oversized one short itself.
	buffer [64 << 10]byte
}

func (c *oneByOne) read(handle func([]byte, Addr)) error {
	n, from, err := c.readFrom()
	if err != nil {
		return err
	}
	handle(c.buffer[:min(n, MaxSize+1)], from)
	return nil
}

func (c *oneByOne) readFrom() (int, Addr, error) {
	if udp, ok := c.conn.(*net.UDPConn); ok { // this allocates no address
		n, from, err := udp.ReadFromUDPAddrPort(c.buffer[:])
		return n, Addr{ip: from}, err
	}
	n, from, err := c.conn.ReadFrom(c.buffer[:])
	if udp, ok := from.(*net.UDPAddr); ok {
		return n, Addr{ip: udp.AddrPort()}, err
	}
	return n, Addr{other: from}, err
}

func (c *oneByOne) write(q outgoing) {
	udp, isUDP := c.conn.(*net.UDPConn)
	for _, d := range q.datagrams {
		datagram := q.bytes[d.start:d.end]
		switch {
		case isUDP:
			udp.WriteToUDPAddrPort(datagram, d.to.ip)
		case d.to.other != nil:
			c.conn.WriteTo(datagram, d.to.other)
		default:
			c.conn.WriteTo(datagram, net.UDPAddrFromAddrPort(d.to.ip))
		}
	}
}
