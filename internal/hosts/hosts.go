// Package hosts decides which addresses count as one host, for the limits that keep
// one host from taking every place on a server.
package hosts

import (
	"net"
	"net/netip"
)

// sharedSpace is RFC 6598's range. It is not routed on the internet, and clouds and
// overlay networks give its addresses to their proxies.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// Of is like [Network] for a connection's remote address. An address that is not an IP
// address and a port gives the zero Prefix.
func Of(addr net.Addr) netip.Prefix {
	if addr == nil {
		return netip.Prefix{}
	}
	remote, _ := netip.ParseAddrPort(addr.String())
	return Network(remote.Addr())
}

// Network returns the addresses that ip's owner can use: a public IPv4 address
// alone, or an IPv6 address's /64, since every subscriber gets at least that.
//
// It returns the zero Prefix for a loopback, private or link-local address. Many
// players may come from one of those, as on a LAN or behind a proxy, so no limit
// applies to it.
func Network(ip netip.Addr) netip.Prefix {
	ip = ip.Unmap()
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || sharedSpace.Contains(ip) {
		return netip.Prefix{}
	}
	return netip.PrefixFrom(ip, min(ip.BitLen(), 64)).Masked()
}
