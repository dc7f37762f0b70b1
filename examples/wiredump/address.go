package main

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// checkAddresses refuses a -listen and a -to that cannot work. The proxy dials only when a
// client comes, so a bad -to would otherwise look like a good start.
func checkAddresses(listen, to string) error {
	listenHost, listenPort, listenErr := net.SplitHostPort(listen)
	toHost, toPort, toErr := net.SplitHostPort(to)
	switch {
	case strings.Contains(to, "/"):
		return errors.New("-to takes host:port and not a URL; a WebSocket's path is the one that the client asks for")
	case listenErr != nil:
		return fmt.Errorf("-listen takes host:port, such as localhost:7001: %w", listenErr)
	case toErr != nil:
		return fmt.Errorf("-to takes host:port, such as localhost:7000: %w", toErr)
	case listenPort == toPort && reaches(toHost, listenHost):
		// Each connection would open another, until no file descriptor is left.
		return errors.New("-to is wiredump's own address; give -listen another port, and point the client at that")
	}
	return nil
}

// reaches reports whether dialing one host arrives at a listener on the other. It looks up
// no names, since the server's may not resolve until the server is up.
func reaches(dialed, listening string) bool {
	to, at := hostIP(dialed), hostIP(listening)
	if to.IsUnspecified() {
		to = hostIP("localhost")
	}
	return dialed == listening || to.IsValid() && to == at || to.IsLoopback() && at.IsUnspecified()
}

// hostIP returns the zero Addr for any name but localhost.
func hostIP(host string) netip.Addr {
	switch host {
	case "":
		return netip.IPv4Unspecified()
	case "localhost":
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	ip, _ := netip.ParseAddr(host)
	return ip
}
