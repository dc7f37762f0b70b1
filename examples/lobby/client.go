package main

import (
	"encoding"
	"fmt"
	"io"
	"net"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// A client makes one request at a time, and keeps notices until they are asked for.
type client struct {
	*stream.Conn
	notices []message.Message
}

func dial(address string) (*client, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	c := &client{Conn: stream.NewConn(conn)}
	c.SetMaxSize(maxMessage)
	return c, nil
}

// call sends a request and waits for its result.
func (c *client) call(flag uint8, request encoding.BinaryMarshaler) (Result, error) {
	m, err := encode(classRequest, flag, request)
	if err == nil {
		err = c.Send(m)
	}
	for err == nil {
		if m, err = c.ReadMessage(); m.Class == classResponse {
			var response Response
			err = response.UnmarshalBinary(m.Content)
			return response.Result, err
		}
		c.notices = append(c.notices, m)
	}
	return 0, err
}

// notice returns the next notice, waiting for one if need be.
func (c *client) notice() (message.Message, error) {
	if len(c.notices) == 0 {
		return c.ReadMessage()
	}
	m := c.notices[0]
	c.notices = c.notices[1:]
	return m, nil
}

// show prints a notice. Those of a newer server are passed over.
func show(out io.Writer, m message.Message) (err error) {
	switch m.Flag {
	case flagEntered:
		var entered Entered
		if err = entered.UnmarshalBinary(m.Content); err == nil {
			fmt.Fprintf(out, "entered room %d as player %d\n", entered.RoomID, entered.PlayerID)
		}
	case flagRoomInfo, flagMatched:
		var info RoomInfo
		if err = info.UnmarshalBinary(m.Content); err == nil && m.Flag == flagMatched {
			fmt.Fprintln(out, "matched", info)
		} else if err == nil {
			fmt.Fprintln(out, info)
		}
	case flagRoomList:
		var list RoomList
		if err = list.UnmarshalBinary(m.Content); err == nil {
			fmt.Fprintf(out, "rooms: %d\n", len(list.Rooms))
			for _, info := range list.Rooms {
				fmt.Fprintln(out, info)
			}
		}
	}
	return err
}

// String quotes the title, which a stranger wrote.
func (r RoomInfo) String() string {
	return fmt.Sprintf("room %d %q, rule %d, %d of %d players: %v", r.ID, r.Title, r.Rule, len(r.Members), r.Size, r.Members)
}
