package manual

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func pointer[T any](v T) *T { return &v }

func TestTheTableOfEncodingsHasTheRealBytes(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/wiregen.md")
	wiretest.NoError(t, err)
	rows := regexp.MustCompile("(?m)is `([0-9a-f ]+)`\\. \\|\r?$").FindAllSubmatch(page, -1)
	values := []Tags{
		{Plain: pointer[uint32](300)}, {Varint: pointer[uint32](300)}, {Zigzag: pointer[int32](-2)},
		{Big: pointer[uint16](300)}, {Step: pointer[float32](0.25)},
		{Text: pointer("hi")}, {Len16: pointer("hi")}, {Fixed: pointer("hi")}, {CString: pointer("hi")},
	}
	wiretest.Equal(t, len(values), len(rows))
	for i, v := range values {
		// Each pointer has a flag of one byte, and the value follows its own.
		content := wiretest.Encode(t, v)
		value := content[i+1 : len(content)-(len(values)-i-1)]
		wiretest.Equal(t, string(rows[i][1]), fmt.Sprintf("% x", value))
	}
}
