package main

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/frame"
)

const flooderName = "flooder"

// floodKind is one way for a player to misbehave.
type floodKind struct {
	name string

	// frame returns the nth frame of a flooder whose ID is id, or nil for garbage.
	frame func(n int, id frame.ID) frame.Frame

	ports int           // how many the flooder takes turns to use, if more than one
	work  time.Duration // what the application spends on each of its frames
}

var longest = strings.Repeat("x", frame.MaxTextLen)

var floodKinds = []floodKind{
	{name: "texts to everyone", frame: func(_ int, id frame.ID) frame.Frame {
		return frame.Text{From: id, To: frame.Everyone, Body: longest}
	}},
	{name: "texts to one", frame: func(_ int, id frame.ID) frame.Frame { return frame.Text{From: id, To: 0, Body: longest} }},
	{name: "repeated logins", frame: always(frame.Login{Name: flooderName})},
	{name: "changing names", frame: func(n int, _ frame.ID) frame.Frame { return frame.Login{Name: flooderName + strconv.Itoa(n)} }},
	{name: "churn", frame: churn},
	{name: "churn from 64 ports", frame: churn, ports: 64},
	{name: "refused logins", frame: always(frame.Login{}), ports: 64},
	{name: "pings", frame: func(_ int, id frame.ID) frame.Frame { return frame.Text{From: id, To: id} }},
	{name: "data, 64 B", frame: data(64)},
	{name: "data, slow application", frame: data(64), work: 200 * time.Microsecond},
	{name: "data, 1,200 B", frame: data(1200)},
	{name: "data, 8,000 B", frame: data(8000)},
	{name: "data, 65,000 B", frame: data(65_000)},
	{name: "garbage", frame: always(nil)},
}

func always(f frame.Frame) func(int, frame.ID) frame.Frame {
	return func(int, frame.ID) frame.Frame { return f }
}

func data(size int) func(int, frame.ID) frame.Frame {
	return always(frame.Data{Payload: make([]byte, size)})
}

func churn(n int, id frame.ID) frame.Frame {
	if n%2 == 0 {
		return frame.Logout{ID: id}
	}
	return frame.Login{Name: flooderName}
}

// port is one of the flooder's sockets. It answers probes and follows its own ID,
// so that the server has no other reason to ignore it.
type port struct {
	net.Conn
	id     atomic.Int32
	seated chan struct{}
}

func openPort(server net.Addr) (*port, error) {
	conn, err := net.Dial("udp", server.String())
	if err != nil {
		return nil, err
	}
	p := &port{Conn: conn, seated: make(chan struct{}, 1)}
	go p.listen()
	return p, nil
}

func (p *port) listen() {
	buf := make([]byte, 8) // enough for the two frames that matter
	for {
		n, err := p.Read(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		switch f, _ := frame.Parse(buf[:n]); f := f.(type) {
		case frame.Probe:
			p.Write([]byte{byte(frame.TypeStatus)})
		case frame.User:
			if f.Kind() == frame.UserSelf {
				p.id.Store(int32(f.ID))
				select {
				case p.seated <- struct{}{}:
				default:
				}
			}
		}
	}
}

func (p *port) logIn() error {
	login, _ := frame.Login{Name: flooderName}.MarshalBinary()
	if _, err := p.Write(login); err != nil {
		return err
	}
	select {
	case <-p.seated:
		return nil
	case <-time.After(patience):
		return errors.New("the flooder got no seat")
	}
}

// flood sends at the setup's rate, and returns how many datagrams it managed.
func flood(kind floodKind, ports []*port, setup floodSetup) (sent int, err error) {
	var b []byte
	for start := time.Now(); err == nil; {
		elapsed := time.Since(start)
		if elapsed >= setup.duration && sent > 0 {
			break
		}
		if sent > int(elapsed.Seconds()*float64(setup.rate)) {
			time.Sleep(time.Millisecond)
			continue
		}
		p := ports[sent%len(ports)]
		if f := kind.frame(sent/len(ports), frame.ID(p.id.Load())); f != nil {
			b, err = f.AppendBinary(b[:0])
		} else {
			b = append(b[:0], 0x80|byte(sent), byte(sent>>8))
		}
		_, writeErr := p.Write(b)
		sent, err = sent+1, cmp.Or(err, writeErr)
	}
	return sent, err
}
