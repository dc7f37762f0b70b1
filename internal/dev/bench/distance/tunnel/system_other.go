//go:build !linux

package tunnel

import (
	"errors"
	"net"
	"net/netip"
	"os"
)

var errNotLinux = errors.New("tunnel: only Linux has network namespaces")

// Isolate fails, since this is not Linux.
func Isolate() error { return errNotLinux }

// SetCongestionControl fails, since this is not Linux.
func SetCongestionControl(conn *net.TCPConn, name string) error { return errNotLinux }

func openDevice(local, remote netip.Addr) (*os.File, error) { return nil, errNotLinux }
