//go:build linux

package main

import (
	"net"
	"syscall"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/internal/dev/bench/cpu/game"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// datagramClient sends each input and Ack in a sealed datagram. It counts only the updates that
// come in datagrams, so a server that fell back to the stream would show as one that missed ticks.
type datagramClient struct {
	decoder stream.Decoder
	sealer  datagram.Sealer
	opener  datagram.Opener
	joiner  datagram.Joiner
	count   uint16          // of the datagrams that have arrived
	ack     control.Message // its Flag is zero until there is one

	packet   [datagram.MaxSize]byte
	messages []byte
}

func joinWithDatagrams(address string) (*player, error) {
	p, err := dial(address, "", new(datagramClient))
	if err != nil {
		return nil, err
	}
	hello := control.Message{Flag: control.Hello, Version: 3, Features: control.CanUDP, Digest: control.Digest(game.Protocol.Fingerprint)}
	return p, p.write(binaryFrame, hello.Append(nil))
}

// receive handles a piece of the stream, and then the datagrams that wait.
func (c *datagramClient) receive(p *player, b []byte, total *traffic) error {
	err := c.decoder.Feed(b, func(m message.Message) error {
		switch {
		case m.Class != control.Class:
			c.ack = ackOf(m)
			return nil
		case m.Flag == control.Datagrams:
			return c.takeOffer(p, m)
		}
		return handleControl(p, m, 0)
	})
	for err == nil && p.udp != 0 {
		err = c.receiveDatagram(p, total)
	}
	if err == syscall.EAGAIN {
		return nil
	}
	return err
}

func (c *datagramClient) takeOffer(p *player, m message.Message) error {
	offer, err := control.Parse(m.Flag, m.Content)
	if err != nil {
		return err
	}
	keys := datagram.Keys{ID: offer.ID}
	copy(keys.Up[:], offer.Keys)
	copy(keys.Down[:], offer.Keys[len(keys.Up):])
	c.sealer, c.opener = keys.ForClient()

	conn, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(offer.Port)})
	if err != nil {
		return err
	}
	defer conn.Close()
	p.udp, err = duplicate(conn)
	return err
}

func (c *datagramClient) receiveDatagram(p *player, total *traffic) error {
	n, err := syscall.Read(p.udp, c.packet[:])
	if err != nil {
		return err
	}
	total.bytes += int64(n)
	text, ok := c.opener.Open(c.packet[:n])
	if !ok {
		return nil // it was far too late
	}
	c.count++
	messages, complete := c.joiner.Add(c.opener.Number(), text)
	if !complete {
		return nil
	}
	for m := range datagram.Messages(messages) {
		switch {
		case m.Class != control.Class:
			c.ack = ackOf(m)
			total.updates++
		case m.Flag == control.Challenge:
			m.Flag = control.Proof
			return c.sendDatagram(p, datagram.AppendMessage(nil, m))
		}
	}
	return nil
}

func (c *datagramClient) send(p *player, input game.Input) error {
	if p.udp == 0 {
		return nil // the offer is still on its way
	}
	c.messages = datagram.AppendMessage(c.messages[:0], messageOf(input))
	if c.ack.Flag != 0 {
		ack := message.Message{Class: control.Class, Flag: control.Ack, Content: c.ack.AppendContent(c.packet[:0])}
		c.messages = datagram.AppendMessage(c.messages, ack)
	}
	return c.sendDatagram(p, c.messages)
}

func (c *datagramClient) sendDatagram(p *player, messages []byte) error {
	head := datagram.Report{Newest: uint16(c.opener.Newest()), Count: c.count}.Head()
	_, err := syscall.Write(p.udp, c.sealer.Seal(c.packet[:0], head[:], messages))
	return err
}
