// Package hosts decides which addresses count as one host, for the limits that keep
// one host from taking every place on a server.
package hosts

import "net/netip"

// Network returns the addresses that ip's owner can use: a public IPv4 address
// alone, or an IPv6 address's /64, since every subscriber gets at least that.
//
// It returns the zero Prefix for a loopback, private or link-local address. Many
// players may come from one of those, as on a LAN or behind a proxy, so no limit
// applies to it.
func Network(ip netip.Addr) netip.Prefix {
	ip = ip.Unmap()
	if !ip.IsGlobalUnicast() || ip.IsPrivate() {
		return netip.Prefix{}
	}
	return netip.PrefixFrom(ip, min(ip.BitLen(), 64)).Masked()
}
