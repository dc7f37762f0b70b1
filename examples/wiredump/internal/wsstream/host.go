package wsstream

import (
	"bytes"
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var hostField = regexp.MustCompile(`(?i)\r\nHost:[^\r]*`)

// RestoreHost lets a server's own page reach it through a proxy.
//
// A server refuses a browser whose Origin differs from the Host that it asks for. A page
// that is loaded through the proxy passes, since both then name the proxy. But if only its
// socket goes through, the Origin names the server and the Host names the proxy. In that
// case alone RestoreHost returns request with the Host that a direct connection would have
// had, and true. So it lets in no page that the server would have refused.
func RestoreHost(request []byte, server string) ([]byte, bool) {
	head, _, whole := bytes.Cut(request, []byte("\r\n\r\n"))
	_, header := parseHead(head)
	origin, err := url.Parse(header.Get("Origin"))
	host := hostField.FindIndex(head)
	if !whole || err != nil || host == nil || !isUpgrade(header) || origin.Scheme != "http" || !isAt(origin, server) || strings.EqualFold(origin.Host, header.Get("Host")) {
		return request, false
	}
	return slices.Concat(request[:host[0]], []byte("\r\nHost: "+origin.Host), request[host[1]:]), true
}

// isAt reports whether origin names the server at that address.
func isAt(origin *url.URL, address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil || origin.Hostname() == "" || port != cmp.Or(origin.Port(), "80") {
		return false
	}
	return strings.EqualFold(host, origin.Hostname()) || isLocal(host) && isLocal(origin.Hostname())
}

func isLocal(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "" || host == "localhost" || ip == netip.IPv6Loopback() || ip == netip.AddrFrom4([4]byte{127, 0, 0, 1})
}
