package ws

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

// defaultPorts has the port that a browser leaves out of an origin of each scheme.
var defaultPorts = map[string]string{"http": "80", "https": "443"}

// allowsOrigin reports whether a request with these Origin and Host headers may upgrade.
func allowsOrigin(origin, host string, patterns []string) bool {
	if origin == "" {
		return true // it is not from a browser
	}
	origin = strings.ToLower(origin)
	page, err := url.Parse(origin)
	if err != nil {
		return false
	}
	if isSameHost(page, strings.ToLower(host)) {
		return true
	}
	for _, pattern := range patterns {
		if pattern == "*" || pattern == origin || matchesOrigin(pattern, page) {
			return true
		}
	}
	return false
}

// isSameHost reports whether the page came from host. A browser leaves a default port
// out of its Origin header, but a proxy may spell it out in the Host header.
func isSameHost(page *url.URL, host string) bool {
	suffix := ":" + defaultPorts[page.Scheme]
	return page.Host != "" && strings.TrimSuffix(page.Host, suffix) == strings.TrimSuffix(host, suffix)
}

// normalizePattern spells a pattern as a browser spells an origin.
func normalizePattern(pattern string) string {
	pattern = strings.ToLower(pattern)
	if strings.HasSuffix(pattern, "://") {
		return pattern // such as "file://", which has no host
	}
	return strings.TrimSuffix(pattern, "/") // an address bar adds it
}

// matchesOrigin compares the scheme, the host and the port in turn.
func matchesOrigin(pattern string, page *url.URL) bool {
	if pattern == "null" {
		return false // it is a whole origin, and not a host's name
	}
	if scheme, rest, found := strings.Cut(pattern, "://"); found {
		if page.Scheme == "" || !matches(scheme, page.Scheme) {
			return false
		}
		pattern = rest
	} else if page.Host == "" {
		return false // "null" and "file://" must be asked for
	}

	// Anyone can name a host 192.168.example.com, which "192.168.*" does not mean.
	if isIPv4Pattern(pattern) && !isIP(page.Hostname()) {
		return false
	}
	colon := strings.LastIndex(pattern, ":")
	if colon <= strings.LastIndex(pattern, "]") {
		return matchesHost(pattern, page.Host) // the pattern has no port
	}
	host := strings.TrimSuffix(page.Host, ":"+page.Port())
	port := cmp.Or(page.Port(), defaultPorts[page.Scheme])
	return matchesHost(pattern[:colon], host) && matches(pattern[colon+1:], port)
}

// matchesHost takes "[::1]" for an IPv6 address, where path.Match would see a set of characters.
func matchesHost(pattern, host string) bool {
	if strings.HasPrefix(pattern, "[") && isIP(strings.Trim(pattern, "[]")) {
		return pattern == host
	}
	return matches(pattern, host)
}

// matches is path.Match, with a malformed pattern matching nothing.
func matches(pattern, text string) bool {
	matched, _ := path.Match(pattern, text)
	return matched
}

// isIPv4Pattern reports whether pattern is digits and dots, with wildcards and perhaps a port.
func isIPv4Pattern(pattern string) bool {
	host, _, _ := strings.Cut(pattern, ":")
	return strings.ContainsAny(host, "0123456789") && strings.Trim(host, "0123456789.*?[-]") == ""
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}
