package webtransport

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
)

// Config holds the settings of a [Listener]. The zero value suits development on one machine.
type Config struct {
	// URL is where browsers reach the listener, such as "https://play.example.com:4433". It may be
	// empty if the listener has one IP address and a self-signed certificate, and is then that address.
	URL string
	// TLS has the certificate for the URL's host, and may be the one that serves your WebSocket.
	//
	// If it is nil, the listener signs a certificate itself, and the server tells each player its
	// hash. Browsers accept such a certificate for two weeks at most, so it is replaced every week.
	// A player who joined before that cannot open another session, and then stays on the WebSocket.
	TLS *tls.Config

	// MaxSessions is how many sessions may be open or opening at once. A player who is refused stays
	// on the WebSocket, and tries again later. The default is 10,000, and a negative value means no limit.
	MaxSessions int
	// MaxSessionsPerAddress is the same for one IPv4 address or IPv6 /64 network. Loopback and private
	// addresses are exempt, as they are from a stream's limit. The default is 256.
	MaxSessionsPerAddress int
}

// publicURL returns the URL of a listener at that address.
func (c Config) publicURL(local net.Addr) (string, error) {
	if c.URL == "" {
		udp, ok := local.(*net.UDPAddr)
		if !ok || udp.IP.IsUnspecified() || c.TLS != nil {
			return "", fmt.Errorf("webtransport: set Config.URL to where browsers reach %v", local)
		}
		return "https://" + local.String(), nil
	}
	parsed, err := url.Parse(c.URL)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" || parsed.Fragment != "" {
		return "", fmt.Errorf("webtransport: Config.URL must be an https URL with no fragment, not %q", c.URL)
	}
	return c.URL, nil
}
