//go:build !linux || !(amd64 || arm64)

package datagram

import "net"

func newCarrier(conn net.PacketConn) carrier { return &oneByOne{conn: conn} }
