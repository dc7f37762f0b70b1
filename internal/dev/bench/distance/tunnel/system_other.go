//go:build !linux

package tunnel

import (
	"errors"
	"net/netip"
	"os"
)

var errNotLinux = errors.New("tunnel: only Linux has network namespaces")

// Isolate fails, since this is not Linux.
func Isolate() error { return errNotLinux }

func openDevice(local, remote netip.Addr) (*os.File, error) { return nil, errNotLinux }
