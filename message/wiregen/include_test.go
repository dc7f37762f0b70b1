package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// In this game, p includes chat, and shop by way of town. cards is a protocol of its own.
var severalPackages = files{
	"p/p.go": `package p
import (
	_ "game/chat" //wire:include
	//wire:include
	_ "game/town"
)
`,
	"common/common.go": "package common\ntype Item struct{ ID uint8 }",
	"chat/p.go":        "package chat\nimport \"game/common\"\n//wire:message 257\ntype Say struct{ Link common.Item }",
	"town/p.go":        "package town\n//wire:include\nimport _ \"game/shop\"\n//wire:call 2 1\ntype Rest struct{}",
	"shop/p.go":        "package shop\nimport \"game/common\"\nconst buy = 769\n//wire:call buy Receipt\ntype Buy struct{ Item common.Item }\ntype Receipt struct{ Gold int }",
	"cards/p.go":       "package cards\n//wire:message 1 1\ntype Deal struct{ Card uint8 }",
	"main.go": `package main
import ("context"; "fmt"; "log"; "net"; "game/cards"; "game/chat"; "game/common"; "game/p"; "game/shop"; "game/town")
import ("` + modulePath + `/message"; "` + modulePath + `/stream/peer")
func main() {
	ctx := context.Background()
	server := peer.NewServer(p.Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	peer.Handle(server, func(c *peer.Conn, say chat.Say) error { fmt.Println(say, peer.Has[shop.Buy](c)); return nil })
	peer.HandleCall(server, func(*peer.Conn, town.Rest) (message.NoReply, error) { return message.NoReply{}, nil })
	peer.HandleCall(server, func(_ *peer.Conn, buy shop.Buy) (shop.Receipt, error) { return shop.Receipt{Gold: int(buy.Item.ID)}, nil })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil { log.Fatal(err) }
	go server.Serve(ctx, listener)
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil { log.Fatal(err) }
	client := peer.NewClient(p.Protocol)
	fmt.Println(client.Connect(ctx, conn), peer.Send(client, cards.Deal{}))
	peer.Send(client, chat.Say{Link: common.Item{ID: 5}})
	fmt.Println(peer.Call(ctx, client, town.Rest{}))
	fmt.Println(peer.Call(ctx, client, shop.Buy{Item: common.Item{ID: 7}}))
}
`,
}

// generateIn runs wiregen in one of a module's packages.
func generateIn(dir, pkg, args string) (string, int) {
	var said strings.Builder
	status := command(job{dir: filepath.Join(dir, pkg)}, strings.Fields(args), &said)
	return said.String(), status
}

func TestOneProtocolFromSeveralPackages(t *testing.T) {
	dir := inModule(t, severalPackages)
	generate := func(pkg, args string) {
		said, status := generateIn(dir, pkg, args)
		wiretest.Equal(t, "", said)
		wiretest.Equal(t, 0, status)
	}
	generate("p", "-ts messages.ts") // before the packages that it includes, as go generate may
	for _, pkg := range []string{"chat", "town", "shop", "cards"} {
		generate(pkg, "")
	}
	contains(t, goCommand(t, dir, "run", "."), "<nil> peer: incompatible protocol: Deal belongs to another protocol", "\n{{5}} true\n{} <nil>\n{7} <nil>\n")
	contains(t, readFiles(t, dir)["p/messages.ts"], `0x0101: "Say"`, `0x0201: "Rest"`, `0x0301: "Buy"`, "$.Call<Rest, NoReply>")

	// The compiler cannot see a changed route, and p would still announce the old one.
	moved := strings.Replace(severalPackages["chat/p.go"], "257", "258", 1)
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "chat/p.go"), []byte(moved), 0o666))
	generate("chat", "")
	said, _ := tryGo(dir, "run", ".")
	contains(t, said, "chat.Say is not in this protocol", "run go generate")
}

func TestRefusedIncludes(t *testing.T) {
	for want, edits := range map[string][]string{
		"Say already has Class 1 and Flag 1": {"769", "257"},
		"the protocol also has chat.Say":     {"type Rest", "type Say"},
		"it has no message":                  {`_ "game/chat"`, `_ "game/common"`},
		"cannot include game/absent":         {`_ "game/chat"`, `_ "game/absent"`},
		"the packages import each other":     {`import _ "game/shop"`, `import _ "game/p"`},
	} {
		t.Run(want, func(t *testing.T) {
			said, status := generateIn(inModule(t, severalPackages.edited(t, edits...)), "p", "")
			contains(t, said, want)
			wiretest.Equal(t, 1, status)
		})
	}
}
