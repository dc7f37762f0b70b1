package netpath

import (
	"net"
	"sync"
)

// Cut says where a connection breaks. It wraps the client's end.
type Cut struct {
	After    int  // how many bytes get through
	Upstream bool // those are the client's, and not the server's
	Silent   bool // everything vanishes from then on, and neither side is told
}

// Wrap returns a connection that is conn until the cut.
func (c Cut) Wrap(conn net.Conn) net.Conn { return &cutConn{Conn: conn, cut: c} }

type cutConn struct {
	net.Conn
	mu  sync.Mutex
	cut Cut // After counts down, and is negative once the cut has happened
}

// pass returns how many of n bytes get through, and whether that was the cut.
func (c *cutConn) pass(n int, upstream bool) (passed int, isCut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	left := c.cut.After
	if left >= 0 && upstream != c.cut.Upstream {
		return n, false
	}
	c.cut.After = max(left-n, -1)
	return min(n, max(left, 0)), c.cut.After < 0
}

func (c *cutConn) Read(p []byte) (int, error) {
	for {
		n, err := c.Conn.Read(p)
		n, isCut := c.pass(n, false)
		if isCut && !c.cut.Silent {
			c.Conn.Close()
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
}

func (c *cutConn) Write(p []byte) (int, error) {
	n, isCut := c.pass(len(p), true)
	if n > 0 {
		if _, err := c.Conn.Write(p[:n]); err != nil {
			return 0, err
		}
	}
	if isCut && !c.cut.Silent {
		c.Conn.Close()
	}
	return len(p), nil
}
