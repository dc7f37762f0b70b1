package hosts_test

import (
	"net/netip"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/hosts"
)

func TestNetwork(t *testing.T) {
	exempt := netip.Prefix{}.String()
	for ip, want := range map[string]string{
		"203.0.113.9":        "203.0.113.9/32",
		"::ffff:203.0.113.9": "203.0.113.9/32",
		"2001:db8:1:2:3::4":  "2001:db8:1:2::/64",
		"127.0.0.1":          exempt,
		"192.168.0.2":        exempt,
		"100.127.0.1":        exempt,
		"100.128.0.1":        "100.128.0.1/32",
		"fe80::1%eth0":       exempt,
	} {
		wiretest.Equal(t, want, hosts.Network(netip.MustParseAddr(ip)).String())
	}
}
