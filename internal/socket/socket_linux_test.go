package socket

import (
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestInterpret(t *testing.T) {
	const established, finWait2 = 1, 5
	for name, c := range map[string]struct {
		state     uint8
		unacked   int
		multipath bool
		want      Status
	}{
		"data on its way":                       {established, 9, false, Status{Unacked: 9}},
		"all acknowledged":                      {finWait2, 0, false, Status{}},
		"all but the FIN acknowledged":          {stateFinWait1, 1, false, Status{}},
		"reset":                                 {stateClose, 9, false, Status{Unacked: 9, Ended: true}},
		"gVisor, waiting":                       {stateFinWait1, 0, false, Status{Unacked: 1, Uncounted: true}},
		"gVisor, waiting after the peer's end":  {stateLastAck, 0, false, Status{Unacked: 1, Uncounted: true}},
		"gVisor, closed in order":               {stateTimeWait, 0, false, Status{Ended: true}},
		"multipath, all acknowledged":           {established, 0, true, Status{}},
		"multipath, having lost its first path": {stateClose, 9, true, Status{Unacked: 9}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.Known = true
			wiretest.Equal(t, c.want, interpret(c.state, c.unacked, c.multipath))
		})
	}
}
