package worlds

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

func TestATypeThatHasRetiredATableRefusesAPlainSnapshot(t *testing.T) {
	plain := append([]byte{0, 1, 0xc0}, wiretest.Encode(t, &Earlier{Gone: []UnionRow{{ID: 1}}})...)
	_, err := snapshot.NewReplica[Earlier]().Apply(plain, new(Earlier))
	wiretest.NoError(t, err)
	_, err = snapshot.NewReplica[Lasting]().Apply(plain, new(Lasting))
	if err == nil || !strings.Contains(err.Error(), "convert the recording") {
		t.Errorf("got %v", err)
	}
}
