package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/ws"
)

const (
	overWS      = "Conn on stream/ws"
	coderDirect = "coder/websocket"
)

func webSocketSuites() []suite {
	ratios := []ratio{versus(overWS, coderDirect)}
	return []suite{
		{"websocket-trip", "The median round trip over a loopback WebSocket", []input{
			{"64 B", func() race { return webSocketTripRace(64) }},
			{"1 KiB", func() race { return webSocketTripRace(1 << 10) }},
			{"16 KiB", func() race { return webSocketTripRace(16 << 10) }},
		}, ratios},
		{"websocket-flow", "A run of messages from a WebSocket server to its client", []input{
			{"64 B", func() race { return webSocketFlowRace(64, 2000) }},
			{"1 KiB", func() race { return webSocketFlowRace(1<<10, 2000) }},
			{"256 KiB", func() race { return webSocketFlowRace(256<<10, 32) }},
		}, ratios},
	}
}

// webSockets is a connection made with stream/ws and one made with coder/websocket alone.
type webSockets struct {
	client, server           net.Conn
	coderClient, coderServer *websocket.Conn
}

func newWebSockets() (w webSockets) {
	listener, accepted := ws.NewListener(), make(chan *websocket.Conn, 1)
	routes := http.NewServeMux()
	routes.Handle("/ours", listener)
	routes.HandleFunc("/coder", func(w http.ResponseWriter, r *http.Request) { accepted <- must(websocket.Accept(w, r, nil)) })
	web := httptest.NewServer(routes)
	defer web.Close()

	w.client, w.server = must(ws.Dial(context.Background(), web.URL+"/ours")), must(listener.Accept())
	client, _, err := websocket.Dial(context.Background(), web.URL+"/coder", nil)
	check(err)
	w.coderClient, w.coderServer = client, <-accepted
	w.coderClient.SetReadLimit(-1)
	w.coderServer.SetReadLimit(-1)
	return w
}

func (w webSockets) close() {
	w.client.Close()
	w.server.Close()
	w.coderClient.CloseNow()
	w.coderServer.CloseNow()
}

// readWebSocket reads a message into buf, which must be longer. That is the
// library's fastest way: no allocation, and a context that cannot end.
func readWebSocket(conn *websocket.Conn, buf []byte) ([]byte, error) {
	_, r, err := conn.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	n, err := io.ReadFull(r, buf)
	if err == io.ErrUnexpectedEOF {
		err = nil
	}
	return buf[:n], err
}

func writeWebSocket(conn *websocket.Conn, content []byte) error {
	return conn.Write(context.Background(), websocket.MessageBinary, content)
}

func webSocketTripRace(size int) race {
	w := newWebSockets()
	m := message.Message{Class: 1, Content: randomBytes(newRandom(), size)}
	go echoViews(stream.NewConn(w.server))
	go func() {
		for buf := make([]byte, size+1); ; {
			if content, err := readWebSocket(w.coderServer, buf); err != nil || writeWebSocket(w.coderServer, content) != nil {
				return
			}
		}
	}()
	client, buf := stream.NewConn(w.client), make([]byte, size+1)
	return race{trips, []contender{
		pinging(overWS, 50, func() int {
			check(client.Send(m))
			return viewSizes(client, 1)
		}),
		pinging(coderDirect, 50, func() int {
			check(writeWebSocket(w.coderClient, m.Content))
			return len(must(readWebSocket(w.coderClient, buf)))
		}),
	}, w.close}
}

// viewSizes reads count messages, and returns the size of their content.
func viewSizes(conn *stream.Conn, count int) (sum int) {
	for m, err := range conn.Views() {
		check(err)
		sum += len(m.Content)
		count--
		if count == 0 {
			break
		}
	}
	return sum
}

func webSocketFlowRace(size, count int) race {
	w := newWebSockets()
	m := message.Message{Class: 1, Content: randomBytes(newRandom(), size)}
	client, server, buf := stream.NewConn(w.client), stream.NewConn(w.server), make([]byte, size+1)
	sendAll := func(send func() error) {
		for range count {
			check(send())
		}
	}
	return race{count, []contender{
		timed(overWS, func() int {
			go sendAll(func() error { return server.SendContext(context.Background(), m) })
			return viewSizes(client, count)
		}),
		timed(coderDirect, func() (sum int) {
			go sendAll(func() error { return writeWebSocket(w.coderServer, m.Content) })
			for range count {
				sum += len(must(readWebSocket(w.coderClient, buf)))
			}
			return sum
		}),
	}, w.close}
}
