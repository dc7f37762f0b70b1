package ws_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/ws"
)

// hijackable is a ResponseWriter on any connection. early is what the client sent
// behind its request.
type hijackable struct {
	*httptest.ResponseRecorder
	socket net.Conn
	early  []byte
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	buffered := bufio.NewReader(bytes.NewReader(h.early))
	buffered.Peek(len(h.early))
	return h.socket, bufio.NewReadWriter(buffered, nil), nil
}

func upgradeRequest() *http.Request {
	r := httptest.NewRequest(http.MethodGet, "http://game.example/play", nil)
	r.Header.Set("Connection", "Upgrade")
	r.Header.Set("Upgrade", "websocket")
	r.Header.Set("Sec-WebSocket-Version", "13")
	r.Header.Set("Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==")
	return r
}

// upgrade returns the server's end of a WebSocket on socket.
func upgrade(socket net.Conn, r *http.Request, early ...byte) net.Conn {
	listener := ws.NewListener()
	go listener.ServeHTTP(hijackable{httptest.NewRecorder(), socket, early}, r)
	return must(listener.Accept())
}

// onPipe runs test on a fake clock. The client's end is raw frames.
func onPipe(t *testing.T, test func(t *testing.T, client, server net.Conn)) {
	synctest.Test(t, func(t *testing.T) {
		client, socket := net.Pipe()
		server := upgrade(socket, upgradeRequest())
		defer server.Close()
		defer client.Close()
		test(t, client, server)
	})
}

// stuttering is a socket that gives its chunks with a timeout before each.
type stuttering struct {
	net.Conn
	chunks   [][]byte
	timedOut bool
}

func (s *stuttering) Read(p []byte) (int, error) {
	if len(s.chunks) == 0 {
		return 0, io.EOF
	}
	if s.timedOut = !s.timedOut; s.timedOut {
		return 0, os.ErrDeadlineExceeded
	}
	n := copy(p, s.chunks[0])
	if s.chunks[0] = s.chunks[0][n:]; len(s.chunks[0]) == 0 {
		s.chunks = s.chunks[1:]
	}
	return n, nil
}

// readStuttering returns the content of frames that arrive in chunks, and how it ends.
func readStuttering(chunks [][]byte, readSize int) (content []byte, end error) {
	client, socket := net.Pipe()
	client.Close()
	server := upgrade(&stuttering{Conn: socket, chunks: chunks}, upgradeRequest())
	defer server.Close()
	for buf := make([]byte, readSize); ; {
		n, err := server.Read(buf)
		if content = append(content, buf[:n]...); err != nil && err != os.ErrDeadlineExceeded {
			return content, err
		}
	}
}

var properties = wiretest.Properties{
	"frames give their content, wherever a deadline falls": func(t *rapid.T) {
		var wire, want []byte
		for range rapid.IntRange(1, 5).Draw(t, "messages") {
			first := byte(binaryData)
			for left := rapid.IntRange(1, 3).Draw(t, "frames"); left > 0; left-- {
				if control := rapid.SampledFrom([]byte{0, ping, pong}).Draw(t, "control"); control != 0 {
					wire = append(wire, clientFrame(control, wiretest.Bytes(125).Draw(t, "payload"))...)
				}
				if left == 1 {
					first |= final
				}
				content := wiretest.Noise(uint64(len(wire)), rapid.SampledFrom([]int{0, 0, 1, 7, 125, 126, 300, 9000}).Draw(t, "size"))
				wire, want, first = append(wire, clientFrame(first, content)...), append(want, content...), continuation
			}
		}
		chunks := wiretest.Split(wire, rapid.SliceOfN(rapid.SampledFrom([]int{1, 3, 50, 256, 5000, 1 << 20}), 1, 4).Draw(t, "chunks")...)
		got, end := readStuttering(chunks, rapid.SampledFrom([]int{3, 191, 5000, 1 << 16}).Draw(t, "read size"))
		wiretest.ErrorIs(t, end, io.EOF)
		wiretest.Equal(t, string(want), string(got))
	},
}

func TestProperties(t *testing.T) { properties.Check(t) }

// Whatever a client sends, reading ends, and with the same content however it is split.
func FuzzFrames(f *testing.F) {
	f.Add(slices.Concat(clientFrame(binaryData, []byte("a")), clientFrame(ping, nil), clientFrame(final, make([]byte, 200)), clientFrame(closing, closeCode(1000))))
	f.Fuzz(func(t *testing.T, wire []byte) {
		synctest.Test(t, func(t *testing.T) {
			whole, wholeEnd := readStuttering(wiretest.Split(wire, len(wire)+1), 1<<16)
			split, splitEnd := readStuttering(wiretest.Split(wire, 1), 3)
			wiretest.Equal(t, string(whole), string(split))
			wiretest.Equal(t, wholeEnd.Error(), splitEnd.Error())
		})
	})
}

func TestHowTheInputEnds(t *testing.T) {
	for name, row := range map[string]struct {
		frame  []byte
		clean  bool
		answer uint16
	}{
		"normal closure":      {clientFrame(closing, closeCode(1000)), true, 1000},
		"a tab is closed":     {clientFrame(closing, closeCode(1001)), true, 1001},
		"no code":             {clientFrame(closing, nil), true, 1000},
		"the game's own code": {clientFrame(closing, closeCode(4000)), false, 4000},
		"a forbidden code":    {clientFrame(closing, closeCode(1006)), false, 1002},
		"text":                {clientFrame(final|text, []byte("hi")), false, 1003},
		"no mask":             {[]byte{final | binaryData, 1, 0}, false, 1002},
		"compressed":          {clientFrame(final|0x40|binaryData, []byte{0}), false, 1002},
		"a long ping":         {clientFrame(ping, make([]byte, 126)), false, 1002},
		"a stray fragment":    {clientFrame(final|continuation, nil), false, 1002},
		"a split ping":        {clientFrame(ping&^final, nil), false, 1002},
		"an unknown opcode":   {clientFrame(final|0x3, nil), false, 1002},
		"an unknown control":  {clientFrame(final|0xb, nil), false, 1002},
		"half a code":         {clientFrame(closing, []byte{3}), false, 1002},
		"a code out of range": {clientFrame(closing, closeCode(5000)), false, 1002},
		"a message too early": {append(clientFrame(binaryData, nil), clientFrame(final|binaryData, nil)...), false, 1002},
		"a negative length":   {append([]byte{binaryData}, bytes.Repeat([]byte{0xff}, 13)...), false, 1002},
	} {
		t.Run(name, func(t *testing.T) {
			onPipe(t, func(t *testing.T, client, server net.Conn) {
				go client.Write(append(clientFrame(final|binaryData, []byte("before")), row.frame...))
				content, err := io.ReadAll(server)
				wiretest.Equal(t, "before", string(content))
				wiretest.Equal(t, row.clean, err == nil)
				wiretest.Equal(t, row.answer == 4000, websocket.CloseStatus(err) == 4000)
				expectBytes(t, client, serverClose(row.answer))
				_, err = server.Write([]byte("late"))
				wiretest.ErrorIs(t, err, syscall.EPIPE)
			})
		})
	}
}

func TestACutFrameIsNoCleanEnd(t *testing.T) {
	frame := clientFrame(final|binaryData, make([]byte, 70_000))
	for _, size := range []int{1, 13, 14, len(frame) - 1} {
		_, end := readStuttering([][]byte{frame[:size]}, 100)
		wiretest.ErrorIs(t, end, io.ErrUnexpectedEOF)
	}
}

func TestReadingGoesOnAfterCloseWrite(t *testing.T) {
	onPipe(t, func(t *testing.T, client, server net.Conn) {
		go server.(interface{ CloseWrite() error }).CloseWrite()
		expectBytes(t, client, serverClose(1000))
		go client.Write(slices.Concat(clientFrame(ping, nil), clientFrame(final|binaryData, []byte("last")), clientFrame(closing, nil)))
		wiretest.Equal(t, "last", string(must(io.ReadAll(server))))

		go server.Close()
		wiretest.Equal(t, "", string(must(io.ReadAll(client)))) // neither a pong nor a second close frame
		_, err := server.Read(make([]byte, 1))
		wiretest.ErrorIs(t, err, net.ErrClosed)
		_, err = server.Write([]byte{0})
		wiretest.ErrorIs(t, err, net.ErrClosed)
	})
}

func TestAPingDoesNotWaitForABlockedWrite(t *testing.T) {
	onPipe(t, func(t *testing.T, client, server net.Conn) {
		go server.Write([]byte("slow"))
		synctest.Wait()
		go client.Write(append(clientFrame(ping, []byte("p")), clientFrame(final|binaryData, []byte("data"))...))
		expectBytes(t, server, []byte("data"))
		expectBytes(t, client, []byte{final | binaryData, 4, 's', 'l', 'o', 'w', pong, 1, 'p'})
	})
}

func TestPongsWaitInBoundedMemoryWhileWritingIsNotAllowed(t *testing.T) {
	onPipe(t, func(t *testing.T, client, server net.Conn) {
		server.SetWriteDeadline(time.Now())
		pings := bytes.Repeat(clientFrame(ping, make([]byte, 125)), 1000)
		go client.Write(slices.Concat(pings, clientFrame(ping, []byte("z")), clientFrame(final|binaryData, []byte("data"))))
		expectBytes(t, server, []byte("data"))

		server.SetWriteDeadline(time.Time{})
		go server.Write([]byte("!"))
		buf := make([]byte, len(pings))
		got := buf[:must(client.Read(buf))]
		if len(got) > 4<<10 || !bytes.HasSuffix(got, []byte{pong, 1, 'z', final | binaryData, 1, '!'}) {
			t.Errorf("got %d bytes, which should be few and end with the last pong and the data", len(got))
		}
	})
}

func TestOnlyFramesWithoutDataArePaced(t *testing.T) {
	for name, row := range map[string]struct {
		frames []byte
		takes  time.Duration
	}{
		"pongs":                   {clientFrame(pong, nil), 9 * time.Second},
		"empty messages":          {clientFrame(final|binaryData, nil), 9 * time.Second},
		"empty fragments":         {slices.Concat(clientFrame(binaryData, []byte{1}), clientFrame(continuation, nil), clientFrame(final, nil)), 9 * time.Second},
		"data, and an empty last": {append(clientFrame(binaryData, []byte{1}), clientFrame(final, nil)...), 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				_, end := readStuttering([][]byte{bytes.Repeat(row.frames, 1000)}, 100)
				wiretest.ErrorIs(t, end, io.EOF)
				wiretest.Equal(t, row.takes, time.Since(start))
			})
		})
	}
}

func TestAWriteThatTimesOutIsFinal(t *testing.T) {
	onPipe(t, func(t *testing.T, client, server net.Conn) {
		server.SetWriteDeadline(time.Now().Add(time.Second))
		go client.Read(make([]byte, 3)) // a part of the frame
		_, first := server.Write([]byte("hello"))
		server.SetWriteDeadline(time.Time{})
		_, second := server.Write([]byte("hello"))
		if first == nil || second != first || os.IsTimeout(first) {
			t.Errorf("got %v and then %v, want one error that invites no retry", first, second)
		}
	})
}
