package ws

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// acceptTimeout is how long an upgraded connection waits for a call of Accept.
const acceptTimeout = 5 * time.Second

// Listener is an [http.Handler] that upgrades requests to WebSockets, and a
// [net.Listener] that returns them. Make one with [NewListener].
//
// The http.Server's timeouts apply until the upgrade, and not after it. Nor does
// its Shutdown close the connections: they belong to whoever accepted them.
type Listener struct {
	origins   []string
	refusals  throttledLog
	upgraded  chan *conn
	closed    chan struct{}
	closeOnce sync.Once
}

// NewListener returns a Listener to mount on an HTTP server, such as one from
// [NewHTTPServer].
//
// Any web page can open a WebSocket with its visitor's cookies, so a browser is
// refused unless its page came from the host and port that it connects to, or
// matches one of origins. Those are [path.Match] patterns, with or without a scheme:
//
//   - "https://example.com" is one site, and "*.example.com" its subdomains. A * also
//     matches dots, so "example.*" would let in example.evil.com.
//   - "localhost:*" is that name on any port, or with none. "127.0.0.1:*" and "[::1]:*"
//     are other origins. A pattern of numbers, such as "192.168.*:*", matches no name.
//   - "file://" is an Electron app. "null" is a local file in most browsers, but any
//     site can send it too, from a sandboxed frame.
//   - "*" is every page, those two included.
//
// A client that sends no Origin header is not a browser, and is let in. Refusals are
// logged to [log/slog.Default], once a minute for each of up to ten origins.
func NewListener(origins ...string) *Listener {
	l := &Listener{upgraded: make(chan *conn), closed: make(chan struct{})}
	for _, origin := range origins {
		l.origins = append(l.origins, normalizePattern(origin))
	}
	return l
}

// ServeHTTP upgrades the request and hands its connection to [Listener.Accept].
// If nobody accepts it within five seconds, it is closed with code 1013, "try
// again later". After [Listener.Close] the answer is status 503.
//
// The connection's RemoteAddr is the request's, so behind a proxy that you trust,
// middleware can set r.RemoteAddr to the player's address.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case <-l.closed:
		http.Error(w, "ws: the server takes no more connections", http.StatusServiceUnavailable)
		return
	default:
	}
	if !allowsOrigin(r.Header.Get("Origin"), r.Host, l.origins) {
		l.refuseOrigin(w, r)
		return
	}
	c := &conn{}
	handshake, err := websocket.Accept(&upgrader{w, c}, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // of the origin, which is checked above
		CompressionMode:    websocket.CompressionDisabled,
	})
	if err != nil {
		return // Accept has answered the request
	}
	handshake.CloseNow()
	c.remote = remoteAddr(r, c.socket)

	select {
	case l.upgraded <- c:
	case <-l.closed:
		c.closeWith(websocket.StatusGoingAway)
	case <-time.After(acceptTimeout):
		c.closeWith(websocket.StatusTryAgainLater)
	}
}

// refuseOrigin also logs why, since a browser hides the answer from the page.
func (l *Listener) refuseOrigin(w http.ResponseWriter, r *http.Request) {
	origin := shorten(r.Header.Get("Origin"))
	l.refusals.warn(origin, "ws: refused a page of another origin; if it is yours, pass the origin to ws.NewListener, or have your proxy keep the Host header",
		"origin", origin, "host", shorten(r.Host), "allowed", l.origins)
	http.Error(w, "ws: this server does not allow the page's origin", http.StatusForbidden)
}

// Accept waits for the next WebSocket. Its only error is [net.ErrClosed].
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.upgraded:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close ends Accept and refuses later upgrades. The connections that were
// accepted stay open, and so does the HTTP server.
func (l *Listener) Close() error {
	l.closeOnce.Do(func() { close(l.closed) })
	return nil
}

// Addr returns a placeholder, since it is the HTTP server that has an address.
func (l *Listener) Addr() net.Addr { return listenerAddr{} }

type listenerAddr struct{}

func (listenerAddr) Network() string { return "websocket" }
func (listenerAddr) String() string  { return "websocket" }

// remoteAddr returns the address in r, which middleware may have set with or
// without a port. If it is not an IP address, the socket's own is returned.
func remoteAddr(r *http.Request, socket net.Conn) net.Addr {
	if addr, err := netip.ParseAddrPort(r.RemoteAddr); err == nil {
		return net.TCPAddrFromAddrPort(addr)
	}
	if ip, err := netip.ParseAddr(r.RemoteAddr); err == nil {
		return net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, 0))
	}
	return socket.RemoteAddr()
}

// upgrader is a ResponseWriter whose Hijack gives the socket to a conn.
type upgrader struct {
	http.ResponseWriter
	conn *conn
}

func (u *upgrader) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	// Gin holds the status line back until this is called. The library would call
	// it, but cannot see it through this wrapper.
	if gin, ok := u.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow()
	}
	socket, buffered, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	u.conn.setSocket(socket)
	if early, _ := buffered.Peek(buffered.Reader.Buffered()); len(early) > 0 {
		u.conn.in.source = io.MultiReader(bytes.NewReader(bytes.Clone(early)), u.conn.in.source)
	}
	return keptOpen{socket}, buffered, nil
}
