package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/ws"
)

const (
	helloSchema = "-schema ../hello/wire.json "
	move        = "\x01\x02\x02\x00\x00\x00\x01\xff"
	moveText    = "size=2 Move {DX=1 DY=-1}\n"
	login       = "\xff\x08\x0a\x00\x00\x00" + "\x01\x00\x00\x00\x01\x01\x03ada"
	welcome     = "\xff\x09\x08\x00\x00\x00" + "\x01\x00\x00\x00\x07\x00\x00\x00"
)

func TestSchemaAndItsFlags(t *testing.T) {
	long := "\x09\x09\x46\x00\x00\x00" + strings.Repeat("\xee", 70)
	const unknown = `offset=0 size=70 9/9 note="the schema has no message with this Class and Flag" content=0x`
	for _, c := range []struct {
		args, input, stdout, stderr string
		status                      int
	}{
		{helloSchema, move, "offset=0 " + moveText, "", 0},
		{helloSchema + "-json", move, `{"offset":0,"class":1,"flag":2,"size":2,"name":"Move","fields":{"DX":1,"DY":-1}}` + "\n", "", 0},
		{helloSchema, "\x01\x02\x01\x00\x00\x00\x01" + move,
			`offset=0 size=1 Move error="Move.DY at byte 1: needs 1 bytes but only 0 are left" content=0x01` + "\noffset=7 " + moveText,
			`do not fit the schema: 1; the first: "Move.DY`, 1},
		{helloSchema, long, unknown + strings.Repeat("ee", 64) + "...+6\n", "", 0},
		{helloSchema + "-short 0", long, unknown + strings.Repeat("ee", 70) + "\n", "", 0},
		{"-short 1 -json", long, `{"offset":0,"class":9,"flag":9,"size":70,"omitted":54,"content":"` + strings.Repeat("ee", 16) + "\"}\n", "", 0},
		{helloSchema + "-only Welcome", login + move + welcome, "offset=24 size=8 Welcome reply=1 for=Login {ID=7}\n", "", 0},
		{helloSchema + "-skip Login -summary", login + move + welcome + move + move, "offset=16 " + moveText + "offset=38 " + moveText + "offset=46 " + moveText, `  count  bytes  average  message
      3     24      8.0  Move
      1     16     16.0  Login
      1     14     14.0  Welcome
      5     54     10.8  total
`, 0},
		{"-only 1/0 -summary -json", hi + move, hiJSON + `{"summary":[{"name":"1/0","count":1,"bytes":8},{"name":"1/2","count":1,"bytes":8}]}` + "\n", "", 0},
		{helloSchema + "-type Move -uvarint", "\x02\x01\xff", "offset=0 header=02 " + moveText, "", 0},
		{helloSchema + "-type Move -format frame", "\x00\x01\xff", "offset=0 type=0 frame=data " + moveText, "", 0},
		{helloSchema + "-only Mvoe", move, "", `-only: no message is named "Mvoe"; the nearest are Move`, 2},
		{helloSchema + "-type move", move, "", "the nearest are Move", 2},
		{"-skip Move", move, "", "without a schema", 2},
		{"-schema main.go", move, "", "-schema main.go: line 1: not a wire.json", 2},
		{"-schema nowhere", move, "", "nowhere", 2},
	} {
		t.Run(c.args, func(t *testing.T) {
			stdout, stderr, status := wiredump(c.args, c.input)
			wiretest.Equal(t, c.stdout, stdout)
			contains(t, stderr, c.stderr)
			wiretest.Equal(t, c.status, status)
		})
	}
}

func TestSummaryKeepsANameThatIsNotASCII(t *testing.T) {
	counts := tally{rows: map[tallyKey]*tallyRow{}}
	counts.add("Caf\u00e9\x1b", "", 6)
	for asJSON, want := range map[bool]string{true: `"Caf\u00e9\u001b"`, false: `"Caf\u00e9\x1b"`} {
		var out strings.Builder
		wiretest.NoError(t, counts.write(&out, asJSON))
		contains(t, out.String(), want)
	}
}

func TestSummaryComesWhenAPipeIsInterrupted(t *testing.T) {
	stdin, typed := io.Pipe()
	defer typed.Close()
	shown, stdout := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	var stderr strings.Builder
	status := make(chan int)
	go func() { status <- run(ctx, strings.Fields(helloSchema+"-summary"), stdin, stdout, &stderr) }()
	io.WriteString(typed, move)
	_, err := bufio.NewReader(shown).ReadString('\n')
	wiretest.NoError(t, err)
	interrupt()
	wiretest.Equal(t, 1, <-status)
	contains(t, stderr.String(), "8.0  Move", "interrupted")
}

func TestProxyTakesWebSocketsAndThePageBesideThem(t *testing.T) {
	var stdout strings.Builder
	r := startProxy(t, &stdout, strings.Fields(helloSchema+"-summary")...)
	browsers, routes := ws.NewListener(), http.NewServeMux()
	defer browsers.Close()
	routes.Handle("/play", browsers)
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "the page") })
	site := &http.Server{Handler: routes}
	defer site.Close()
	go site.Serve(r.server)

	page, err := http.Get("http://" + r.addr + "/")
	wiretest.NoError(t, err)
	defer page.Body.Close()
	expect := func(src io.Reader, want string) {
		got := make([]byte, len(want))
		_, err := io.ReadFull(src, got)
		wiretest.NoError(t, err)
		wiretest.Equal(t, want, string(got))
	}
	expect(page.Body, "the page")

	from := func(pageAddress string) ws.Dialer {
		return ws.Dialer{Header: http.Header{"Origin": {"http://" + pageAddress}}}
	}
	for _, pageAddress := range []string{r.addr, r.server.Addr().String()} {
		client, err := from(pageAddress).Dial(t.Context(), "ws://"+r.addr+"/play")
		wiretest.NoError(t, err)
		defer client.Close()
		server, err := browsers.Accept()
		wiretest.NoError(t, err)
		defer server.Close()
		io.WriteString(client, login[:9]) // a message need not end with its frame
		io.WriteString(client, login[9:])
		expect(server, login)
		io.WriteString(server, welcome)
		expect(client, welcome)
	}
	if _, err = from("other.example").Dial(t.Context(), "ws://"+r.addr+"/play"); err == nil {
		t.Error("another site's page was let in")
	}

	contains(t, r.stop(), `conn=1 sender=client: plain HTTP: "GET / HTTP/1.1"`, "conn=3 sender=client: the page came straight from the server", "403 Forbidden")
	const exchange = `{"conn":N,"sender":"client","offset":0,"class":255,"flag":8,"size":10,"name":"Login","call":1,"fields":{"Name":"ada"}}
{"conn":N,"sender":"server","offset":0,"class":255,"flag":9,"size":8,"name":"Welcome","reply":1,"for":"Login","fields":{"ID":7}}
`
	wiretest.Equal(t, exchange+exchange+
		`{"summary":[{"name":"Login","sender":"client","count":2,"bytes":32},{"name":"Welcome","sender":"server","count":2,"bytes":28}]}`+"\n",
		regexp.MustCompile(`"time":"\d{4}-[^"]+","conn":[23]`).ReplaceAllString(stdout.String(), `"conn":N`))
}

func TestTheManualsExampleIsTrue(t *testing.T) {
	manual, err := os.ReadFile("../../docs/wiredump.md")
	wiretest.NoError(t, err)
	example := regexp.MustCompile(`\$ echo '(.*)' \| wiredump -schema wire.json (.*?)\r?\n(.*?)\r?\n`).FindStringSubmatch(string(manual))
	wiretest.Equal(t, 4, len(example))
	stdout, stderr, _ := wiredump(helloSchema+example[2], example[1])
	wiretest.Equal(t, example[3]+"\n", stdout+stderr)
}
