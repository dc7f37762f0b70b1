package ws_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/ws"
)

// answer returns the response to r, when nobody accepts.
func answer(listener *ws.Listener, r *http.Request) *httptest.ResponseRecorder {
	client, socket := net.Pipe()
	defer client.Close()
	w := httptest.NewRecorder()
	listener.ServeHTTP(hijackable{w, socket, nil}, r)
	return w
}

func TestCompressionIsNotAgreed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := upgradeRequest()
		r.Header.Set("Sec-WebSocket-Extensions", "permessage-deflate")
		w := answer(ws.NewListener(), r)
		wiretest.Equal(t, http.StatusSwitchingProtocols, w.Code)
		wiretest.Equal(t, "", w.Header().Get("Sec-WebSocket-Extensions"))
	})
}

func TestAnUpgradeThatNobodyAcceptsIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := ws.NewListener()
		waiting := func() net.Conn {
			client, socket := net.Pipe()
			go listener.ServeHTTP(hijackable{httptest.NewRecorder(), socket, nil}, upgradeRequest())
			synctest.Wait()
			return client
		}
		wiretest.Equal(t, serverClose(1013), must(io.ReadAll(waiting())))

		client := waiting()
		wiretest.NoError(t, listener.Close())
		wiretest.Equal(t, serverClose(1001), must(io.ReadAll(client)))
		wiretest.Equal(t, http.StatusServiceUnavailable, answer(listener, upgradeRequest()).Code)
		_, err := listener.Accept()
		wiretest.ErrorIs(t, err, net.ErrClosed)
		wiretest.Equal(t, "websocket websocket", listener.Addr().Network()+" "+listener.Addr().String())
	})
}

func TestTheRemoteAddressIsThePlayers(t *testing.T) {
	client, server := newSite(t, false).pair(t)
	wiretest.Equal(t, client.LocalAddr().String(), server.RemoteAddr().String())

	for fromProxy, want := range map[string]string{"203.0.113.7:99": "203.0.113.7:99", "2001:db8::1": "[2001:db8::1]:0", "@": "pipe"} {
		far, socket := net.Pipe()
		far.Close()
		r := upgradeRequest()
		r.RemoteAddr = fromProxy
		wiretest.Equal(t, want, bounded(t, upgrade(socket, r)).RemoteAddr().String())
	}
}

func TestFramesBehindTheRequestAreRead(t *testing.T) {
	client, socket := net.Pipe()
	defer client.Close()
	frame := clientFrame(final|binaryData, []byte("early"))
	go client.Write(frame[8:])
	expectBytes(t, bounded(t, upgrade(socket, upgradeRequest(), frame[:8]...)), []byte("early"))
}

func TestTheWebServersTimeoutsEndAtTheUpgrade(t *testing.T) {
	t.Parallel()
	const timeout = time.Second
	s := newSite(t, true, func(web *http.Server) { web.ReadTimeout, web.WriteTimeout = timeout, timeout })
	s.serve(t, stream.Config{}, echo)
	client := stream.NewConn(s.dial(t))
	time.Sleep(timeout + timeout/5)
	wiretest.NoError(t, client.Send(hello))
	expect(t, client, hello)
}

func TestHTTP2IsToldToUpgrade(t *testing.T) {
	s := newSite(t, true)
	response := must(s.web.Client().Get(s.web.URL))
	response.Body.Close()
	wiretest.Equal(t, "HTTP/2.0 426 Upgrade Required", response.Proto+" "+response.Status)
}

func TestDialSaysWhyItFailed(t *testing.T) {
	s := newSite(t, false)
	moved := httptest.NewServer(http.RedirectHandler(s.web.URL, http.StatusFound))
	defer moved.Close()
	for want, url := range map[string]string{"403": s.url(), "302": moved.URL, "scheme": "tcp://127.0.0.1"} {
		conn, err := ws.Dialer{Header: http.Header{"Origin": {"https://other.example"}}}.Dial(t.Context(), url)
		if conn != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v, want an error with %q", conn, err, want)
		}
	}
}

func TestAClientRefusesMaskedFrames(t *testing.T) {
	client, server := newSite(t, false).pair(t)
	write(t, under(server), clientFrame(final|binaryData, []byte("masked")))
	if content, err := io.ReadAll(client); len(content) > 0 || err == nil {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestFrameHeadersCountAgainstTheReadRate(t *testing.T) {
	const rate = 1000
	var wire []byte
	for _, b := range wiretest.Encode(t, message.Message{Content: make([]byte, 1000)}) {
		wire = append(wire, clientFrame(final|binaryData, []byte{b})...)
	}
	synctest.Test(t, func(t *testing.T) {
		listener, start := ws.NewListener(), time.Now()
		client, socket := net.Pipe()
		go listener.ServeHTTP(hijackable{httptest.NewRecorder(), socket, nil}, upgradeRequest())
		go io.Copy(client, bytes.NewReader(wire))
		ctx, shutDown := context.WithCancel(t.Context())
		wiretest.NoError(t, stream.Serve(ctx, listener, stream.Config{ReadRate: rate}, func(conn *stream.Conn) error {
			defer shutDown()
			_, err := conn.ReadMessage()
			// One second's worth is saved up, and the last read is not paid for yet.
			if took, due := time.Since(start), time.Duration(len(wire)-rate)*time.Second/rate; err != nil || took < due-time.Second/4 || took > due {
				t.Errorf("got %v after %v, want the message after about %v", err, took, due)
			}
			return nil
		}))
	})
}

func TestAnIdleConnectionIsSmallAndHasOneGoroutine(t *testing.T) {
	const players = 200
	s := newSite(t, false)
	s.serve(t, stream.Config{}, echo)
	var request bytes.Buffer
	wiretest.NoError(t, upgradeRequest().Write(&request))
	request.Write(clientFrame(final|binaryData, wiretest.Encode(t, hello)))

	heap, goroutines := wiretest.LiveHeap(), runtime.NumGoroutine()
	for range players {
		client := bounded(t, must(net.Dial("tcp", s.web.Listener.Addr().String())))
		write(t, client, request.Bytes())
		for got, buf := []byte(nil), make([]byte, 512); !bytes.HasSuffix(got, hello.Content); {
			got = append(got, buf[:must(client.Read(buf))]...)
		}
	}
	heap, goroutines = (wiretest.LiveHeap()-heap)/players, runtime.NumGoroutine()-goroutines
	t.Logf("%d bytes for each player, with its stream.Conn and both sockets; %d goroutines", heap, goroutines)
	if heap > 7<<10 || goroutines > players*5/4 {
		t.Error("an idle player costs too much")
	}
}
