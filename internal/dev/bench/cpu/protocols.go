//go:build linux

package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/bench/cpu/game"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// A protocol is what one kind of client says to its server. It counts updates, and does not
// decode them.
type protocol interface {
	// receive handles a piece of the stream, or one WebSocket message.
	receive(p *player, b []byte, total *traffic) error
	send(p *player, input game.Input) error
}

// join connects a player to a server.
func join(server, address string) (*player, error) {
	switch server {
	case bare:
		return dial(address, "", new(bareClient))
	case onTCP, onSessions:
		return joinGamewire(address, "")
	case onDatagrams:
		return joinWithDatagrams(address)
	case onWebSocket:
		return joinGamewire(address, "/")
	}
	return joinColyseus(address)
}

type bareClient struct {
	decoder stream.Decoder
	out     [2]byte
}

func (c *bareClient) receive(_ *player, b []byte, total *traffic) error {
	return c.decoder.Feed(b, func(message.Message) error {
		total.updates++
		return nil
	})
}

func (c *bareClient) send(p *player, input game.Input) error {
	c.out = [2]byte{byte(input.DX), byte(input.DY)}
	return p.write(binaryFrame, c.out[:])
}

// gamewireClient speaks version 2 of the control messages: an Ack waits for the next input, and
// shares its write. It asks for a session, which only a server with a ResumeWindow gives.
type gamewireClient struct {
	decoder  stream.Decoder
	received uint32          // bytes
	ack      control.Message // its Flag is zero if none is owed
	out      []byte
}

func joinGamewire(address, path string) (*player, error) {
	p, err := dial(address, path, new(gamewireClient))
	if err != nil {
		return nil, err
	}
	hello := control.Message{Flag: control.Hello, Version: 2, Features: control.CanResume, Digest: control.Digest(game.Protocol.Fingerprint)}
	return p, p.write(binaryFrame, hello.Append(nil))
}

func (c *gamewireClient) receive(p *player, b []byte, total *traffic) error {
	c.received += uint32(len(b))
	return c.decoder.Feed(b, func(m message.Message) error {
		if m.Class != control.Class {
			c.ack = ackOf(m)
			total.updates++
			return nil
		}
		return handleControl(p, m, c.received)
	})
}

func ackOf(snapshot message.Message) control.Message {
	const sequenceMask = 1<<15 - 1
	seq := binary.BigEndian.Uint16(snapshot.Content) & sequenceMask
	return control.Message{Flag: control.Ack, Route: message.Route{Class: snapshot.Class, Flag: snapshot.Flag}, Seq: uint32(seq)}
}

// handleControl answers a Ping. In a session, the Pong confirms the bytes that were received.
func handleControl(p *player, m message.Message, received uint32) error {
	in, err := control.Parse(m.Flag, m.Content)
	switch {
	case err != nil:
		return err
	case in.Flag == control.Ping:
		pong := control.Message{Flag: control.Pong, Stamp: in.Stamp, Received: received, HasReceived: in.HasReceived}
		return p.write(binaryFrame, pong.Append(nil))
	case in.Flag == control.Goodbye:
		return fmt.Errorf("the server said goodbye: %q", in.Text)
	}
	return nil
}

func (c *gamewireClient) send(p *player, input game.Input) error {
	c.out = c.out[:0]
	if c.ack.Flag != 0 {
		c.out = c.ack.Append(c.out)
		c.ack.Flag = 0
	}
	c.out, _ = messageOf(input).AppendBinary(c.out)
	return p.write(binaryFrame, c.out)
}

func messageOf(input game.Input) message.Message {
	route := input.WireRoute()
	return message.Message{Class: route.Class, Flag: route.Flag, Content: []byte{byte(input.DX), byte(input.DY)}}
}

// The first byte of a Colyseus message, from the Protocol of @colyseus/shared-types.
const (
	joinRoom       = 10
	roomError      = 11
	roomStatePatch = 15
	roomDataBytes  = 17
)

type colyseusClient struct{ out [4]byte }

// joinColyseus reserves a seat, and then takes it.
func joinColyseus(address string) (*player, error) {
	web := http.Client{Timeout: patience}
	response, err := web.Post("http://"+address+"/matchmake/joinOrCreate/game", "application/json", strings.NewReader("{}"))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var seat struct{ ProcessID, RoomID, SessionID string }
	if err := json.NewDecoder(response.Body).Decode(&seat); err != nil || seat.SessionID == "" {
		return nil, fmt.Errorf("matchmaking gave no seat: %s, %v", response.Status, err)
	}
	return dial(address, fmt.Sprintf("/%s/%s?sessionId=%s", seat.ProcessID, seat.RoomID, seat.SessionID), new(colyseusClient))
}

func (*colyseusClient) receive(p *player, b []byte, total *traffic) error {
	switch b[0] {
	case joinRoom:
		return p.write(binaryFrame, []byte{joinRoom})
	case roomError:
		return fmt.Errorf("the server sent an error: %q", b[1:])
	case roomStatePatch:
		total.updates++
	}
	return nil
}

func (c *colyseusClient) send(p *player, input game.Input) error {
	const inputType = 0
	c.out = [4]byte{roomDataBytes, inputType, byte(input.DX), byte(input.DY)}
	return p.write(binaryFrame, c.out[:])
}
