package ws

import (
	"log"
	"net/http"
	"time"
)

// NewHTTPServer returns an HTTP server that is safe on the open internet, for a
// [Listener] and the game's page. The one behind [http.ListenAndServe] has no limits, so
// unfinished requests can take all of a process's memory and file descriptors.
//
// Start it with any of its methods: ListenAndServe, or ListenAndServeTLS for wss, listens
// at address, and Serve and ServeTLS take a listener. A nil handler means
// [http.DefaultServeMux]. Until a connection upgrades, it has these limits:
//
//   - A request's header may have 12 KiB. It may take 10 seconds, and so may a TLS handshake.
//   - A whole request may take a minute, a response 5 minutes, and the pause before the
//     next request 30 seconds.
//   - 256 connections may be open, and 128 from one public IPv4 address or IPv6 /64
//     network. At worst they hold about 80 MiB together, or 256 MiB with TLS, besides
//     garbage and what handler allocates.
//
// A newcomer is never refused. To make room, the server drops a connection that is
// between requests, or else the oldest of an address that has many, or else the oldest
// of all, once that has had half a second to finish. It may be a download, so serve large
// files from elsewhere. The server logs to [log/slog.Default].
//
// You may change the sizes and times in the server's fields before it starts. Its
// ConnState hook limits the connections, so a hook of your own must call that one. It
// speaks only HTTP/1, which the upgrade needs.
func NewHTTPServer(address string, handler http.Handler) *http.Server {
	// One HTTP/2 connection can hold hundreds of requests, and so escape the limits.
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	return &http.Server{
		Addr:              address,
		Handler:           handler,
		Protocols:         protocols,
		MaxHeaderBytes:    8 << 10, // net/http allows 4 KiB more
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       30 * time.Second,
		ConnState:         newVisitors().track,
		ErrorLog:          log.New(new(serverLog), "", 0),
	}
}
