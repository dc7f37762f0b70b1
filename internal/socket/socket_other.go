//go:build !linux

package socket

import "syscall"

func (s *Socket) tcpStatus() Status { return Status{} }

// TakeError returns nil: on this system only a read or write shows a reset.
func (s *Socket) TakeError() error { return nil }

type directWriter struct{}

func newDirectWriter() *directWriter { return nil }

func (*directWriter) write(syscall.RawConn, []byte) (int, error) { return 0, nil }
