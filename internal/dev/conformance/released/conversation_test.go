package released

import (
	"context"
	"errors"
	"iter"
	"net"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

const (
	patience = time.Minute

	callHeaderLen = 6 // the ID, Class and Flag before a request
	flagQuery     = 2
	flagPing      = 6
)

type say[M any] interface {
	peer.Message
	message.Decodable[M]
}

// client is today's client of any version. Its handlers and calls describe what they get.
type client struct {
	*peer.Client
	// These send the value that a recorded content holds.
	say func(content []byte) error
	buy func(ctx context.Context, content []byte) (receipt any, err error)
}

func clientOf[Say say[Say], Buy peer.Request[Buy, Receipt], Realm any, Receipt peer.Response[Receipt], P peer.Snapshot[Realm]](protocol *message.Protocol) func(chan<- any) client {
	return func(got chan<- any) client {
		c := client{Client: peer.NewClient(protocol)}
		peer.On(c.Client, func(v Say) { got <- Describe(v) })
		peer.OnSnapshot[Realm, P](c.Client, func(v *Realm, _, _ iter.Seq[snapshot.Entity]) { got <- Describe(v) })
		c.say = func(content []byte) error {
			v, err := (*new(Say)).WireDecode(content)
			return errors.Join(err, peer.Send(c.Client, v))
		}
		c.buy = func(ctx context.Context, content []byte) (any, error) {
			request, err := (*new(Buy)).WireDecode(content)
			if err != nil {
				return nil, err
			}
			receipt, err := peer.Call[Buy, Receipt](ctx, c.Client, request)
			return Describe(receipt), err
		}
		return c
	}
}

// server is today's server of any version. It describes what it gets, and answers no call.
type server = *peer.Server[*peer.Conn]

func serverOf[Say say[Say], Buy peer.Request[Buy, Receipt], Receipt peer.Response[Receipt]](protocol *message.Protocol) func(chan<- any) server {
	return func(got chan<- any) server {
		s := peer.NewServer(protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
		peer.Handle(s, func(_ *peer.Conn, v Say) error {
			got <- Describe(v)
			return nil
		})
		peer.HandleCallLater(s, func(_ *peer.Conn, v Buy, reply *peer.Reply[Receipt]) {
			got <- Describe(v)
			context.AfterFunc(reply.Context(), func() {
				reply.Fail(peer.Refusal("too late"))
				got <- "cancelled"
			})
		})
		return s
	}
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// The test takes the recorded server's part. Today's client must read what the recorded one
// read, and send the same control messages.
func TestClientFollowsTheRecordedServer(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		near, far := net.Pipe()
		far.SetDeadline(time.Now().Add(patience))
		conn := stream.NewConn(far)
		defer conn.Abort()
		got := make(chan any, 16)
		c := v.newClient(got)
		connected := make(chan error, 1)
		go func() { connected <- c.Connect(t.Context(), near) }()
		calls, cancelCalls := context.WithCancel(t.Context())
		defer cancelCalls()
		failures := make(chan error, 16)

		for _, record := range load(t, "conversation") {
			m := record.message(t)
			if record.Sender == "server" {
				wiretest.NoError(t, conn.Send(m))
			}
			switch record.Sender + " " + record.Name {
			case "server peer.Welcome":
				wiretest.NoError(t, receive(t, connected))
			case "server Say", "server Receipt", "server Realm":
				wiretest.Equal(t, v.sees(record.Value), receive(t, got))
			case "server peer.Failure":
				wiretest.Equal(t, true, errors.Is(receive(t, failures), peer.Refusal("not for sale")))
			case "client Say":
				wiretest.NoError(t, c.say(m.Content))
			case "client Buy":
				go func() {
					receipt, err := c.buy(calls, m.Content[callHeaderLen:])
					if err != nil {
						failures <- err
						return
					}
					got <- receipt
				}()
			case "client peer.Cancel":
				cancelCalls()
			}
			if record.Sender == "client" {
				expectFromClient(t, conn, record)
			}
		}
		var kick *peer.RemoteError
		if err := c.Wait(); !errors.As(err, &kick) || kick.Err != peer.ErrKicked || kick.Text != "closing time" {
			t.Errorf("the connection ended with %v", err)
		}
	})
}

func expectFromClient(t *testing.T, conn *stream.Conn, record Record) {
	t.Helper()
	want := record.message(t)
	got, err := conn.ReadMessage()
	wiretest.NoError(t, err)
	switch record.Name {
	case "peer.Hello", "peer.Fingerprint", "Say": // these differ between the versions
		want.Content = got.Content
	}
	wiretest.Equal(t, want, got)
}

// The test takes the recorded client's part. Today's server must let it in, and pass on all
// that it sends.
func TestServerFollowsTheRecordedClient(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		got := make(chan any, 16)
		s := v.newServer(got)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		wiretest.NoError(t, err)
		ctx, stop := context.WithCancel(t.Context())
		served := make(chan error, 1)
		go func() { served <- s.Serve(ctx, listener) }()
		defer receive(t, served)
		defer stop()
		socket, err := net.Dial("tcp", listener.Addr().String())
		wiretest.NoError(t, err)
		socket.SetDeadline(time.Now().Add(patience))
		conn := stream.NewConn(socket)
		defer conn.Abort()

		records := load(t, "conversation")
		var lastSay Record
		for _, record := range records {
			if record.Sender != "client" || record.Name == "peer.Fingerprint" {
				continue
			}
			wiretest.NoError(t, conn.Send(record.message(t)))
			switch record.Name {
			case "peer.Hello":
				finishHandshake(t, conn, records[2])
			case "Say":
				lastSay = record
				wiretest.Equal(t, v.sees(record.Value), receive(t, got))
			case "Buy":
				wiretest.Equal(t, v.sees(record.Value), receive(t, got))
			case "peer.Cancel":
				wiretest.Equal(t, any("cancelled"), receive(t, got))
			}
		}
		// The acknowledgements came last, and must not have ended the connection.
		wiretest.NoError(t, conn.Send(lastSay.message(t)))
		wiretest.Equal(t, v.sees(lastSay.Value), receive(t, got))
	})
}

// finishHandshake sends the fingerprint if the server asks for it, and reads on to the Ping
// that follows Welcome.
func finishHandshake(t *testing.T, conn *stream.Conn, fingerprint Record) {
	t.Helper()
	for {
		m, err := conn.ReadMessage()
		wiretest.NoError(t, err)
		switch m.Flag {
		case flagQuery:
			wiretest.NoError(t, conn.Send(fingerprint.message(t)))
		case flagPing:
			return
		}
	}
}
