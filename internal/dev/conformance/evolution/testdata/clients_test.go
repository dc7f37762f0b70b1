// interop_test.go builds this file beside two drawn versions of a protocol.
package drawn

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/conformance/runner"
	"github.com/gamewire/gamewire/internal/dev/wiretest"

	next "github.com/gamewire/gamewire/internal/dev/conformance/evolution/drawn/next"
	old "github.com/gamewire/gamewire/internal/dev/conformance/evolution/drawn/old"
)

type version struct {
	messages     []model.Message // those that are drawn, and then the crowds and the worlds
	declarations []int           // are equal for the two versions of a message
	feeds        map[string]func() runner.Feed
}

var versions = map[string]version{"old": {old.Messages, old.Declarations, old.Feeds}, "next": {next.Messages, next.Declarations, next.Feeds}}

// eachPairing calls check for each message that a server and the running client both have.
func eachPairing(t *testing.T, check func(t *testing.T, c *runner.Client, server version, sent, read model.Message)) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		_, clientName, _ := strings.Cut(t.Name(), "/")
		for serverName, server := range versions {
			for i, sent := range server.messages {
				client := versions[clientName]
				if at := slices.Index(client.declarations, server.declarations[i]); at >= 0 {
					t.Run(serverName+" "+sent.Name, func(t *testing.T) { check(t, c, server, sent, client.messages[at]) })
				}
			}
		}
	})
}

// crowd returns a list or a world of very many small elements, in at most 256 KiB.
func crowd(sent model.Message, element func(*model.Type) model.Value) model.Value {
	one := element(sent.Fields[0].Type.Elem)
	content, _ := sent.Encode(model.Value{Items: []model.Value{{Items: []model.Value{one}}}})
	var all model.Value
	for range min(256<<10/len(content), 30_000) {
		all.Items = append(all.Items, one)
	}
	return model.Value{Items: []model.Value{all}}
}

// withKeys returns a world whose rows have their indexes as keys.
func withKeys(world model.Value) model.Value {
	var rows model.Value
	for i, row := range world.Items[0].Items {
		rows.Items = append(rows.Items, model.Value{Items: []model.Value{{Bits: uint64(i)}, row.Items[1]}})
	}
	return model.Value{Items: []model.Value{rows}}
}

func TestClientsReadWhateverAServerSends(t *testing.T) {
	eachPairing(t, func(t *testing.T, c *runner.Client, server version, sent, read model.Message) {
		d := model.Seeded(1)
		d.UTF8 = true
		var values []model.Value
		for range 10 {
			values = append(values, d.Value(sent.Type))
		}
		newFeed, isWorld := server.feeds[sent.Name]
		if isWorld || strings.HasPrefix(sent.Name, "Crowd") {
			values = append(values, crowd(sent, (*model.Type).Zero), crowd(sent, (*model.Type).Sample))
		}
		if !isWorld {
			for _, v := range values {
				content := wiretest.Encode(t, sent.New(v))
				_, fault := read.Decode(content)
				if fault.Cause != "TooLarge" { // which the server's version may be, if it is the wider
					wiretest.Equal(t, model.Fault{}, fault)
				}
				c.Read(t, "read", read, content)
			}
			return
		}
		feed := newFeed()
		wiretest.Equal(t, "ok", c.Ask(t, "replica %s", read.Name))
		for i, v := range values {
			state := sent.New(withKeys(v))
			data, err := feed(state)
			wiretest.NoError(t, err)
			wiretest.Equal(t, fmt.Sprint("ok ", i+1), c.Ask(t, "apply b%x", data))
			want, _ := read.Decode(wiretest.Encode(t, state))
			c.Holds(t, read, want)
		}
	})
}

// Read fails if the client cannot write what it has read.
func TestClientsWriteWhateverTheyRead(t *testing.T) {
	eachPairing(t, func(t *testing.T, c *runner.Client, _ version, sent, read model.Message) {
		for _, content := range sent.Extremes() {
			c.Read(t, "read", read, content)
		}
		d := model.Seeded(2)
		for range 20 {
			anyText, _ := sent.Encode(d.Value(sent.Type))
			c.Read(t, "reread", read, anyText)
			c.Read(t, "reread", read, d.Damaged(sent.Type))
		}
	})
}
