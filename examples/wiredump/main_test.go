package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

const (
	hi     = "\x01\x00\x02\x00\x00\x00hi"
	hiJSON = `{"offset":0,"class":1,"flag":0,"size":2,"content":"6869"}` + "\n"
	hiRow  = "    00000000  68 69                                            |hi|\n"
)

func wiredump(args, input string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = run(context.Background(), strings.Fields(args), strings.NewReader(input), &out, &errs)
	return out.String(), errs.String(), status
}

func contains(t wiretest.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q lacks %q", text, part)
		}
	}
}

func printable(t wiretest.TB, text string) {
	t.Helper()
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }) {
		t.Fatalf("%q is not all printable ASCII", text)
	}
}

func TestOutput(t *testing.T) {
	full := string(wiretest.Encode(t, batch.Batch{UID: 7, CID: -1, Entries: []batch.Entry{
		{Group: 1, Type: 2, Timestamp: -3, Content: []byte("hi")}, {Group: 4},
	}}))
	empty := string(wiretest.Encode(t, batch.Batch{}))
	const (
		emptyJSON = `{"offset":0,"uid":0,"cid":0,"count":0,"total":13,"entries":[]}` + "\n"
		aliveText = "offset=0 line=1 type=20 frame=alive\n"
	)
	for _, c := range []struct{ name, args, input, stdout, failure string }{
		{name: "nothing"},
		{"stream", "", hi + "\xff\x07\x00\x00\x00\x00", "offset=0 class=1 flag=0 size=2\n" + hiRow + "offset=8 class=255 flag=7 size=0\n", ""},
		{"JSON", "-json -max-size 2 -", hi, hiJSON, ""},
		{"hex", "-json -hex", "01-00-02-00-00-00-68-69", hiJSON, ""},
		{"bad size", "-json", hi + "\x01\x00\xff\xff\xff\xff", hiJSON, "at byte 8: size -1 is negative"},
		{"cut short", "-json", hi + hi[:7], hiJSON, "at byte 8: ends after 1 of 2"},
		{"bad hex", "-json -hex", "0100020000006869?", hiJSON, "line 1, column 17"},
		{"limit", "-max-size 1", hi, "", "over the limit of 1"},
		{"limit of zero", "-max-size 0", hi, "", "over the limit of 0"},
		{"no file", "no-such-file", "", "", "no-such-file"},

		{"layout", "-header-len 4 -size-offset 1 -size-len 2 -big-endian -size-adjust -4", "\x09\x00\x06\x08hi\x09\x00\x04\x08",
			"offset=0 header=09000608 size=2\n" + hiRow + "offset=6 header=09000408 size=0\n", ""},
		{"layout that ends with its size", "-size-offset 1 -size-len 1", "\x09\x00", "offset=0 header=0900 size=0\n", ""},
		{"uvarint", "-uvarint -json -max-size 2", "\x02hi\x03", `{"offset":0,"header":"02","size":2,"content":"6869"}` + "\n", "at byte 3: size 3 is over"},

		{"batch", "-format batch", full + empty, "offset=0 uid=7 cid=-1 count=2 total=35\n" +
			"  offset=17 group=1 type=2 timestamp=-3 size=2\n" + hiRow +
			"  offset=27 group=4 type=0 timestamp=0 size=0\n" +
			"offset=35 uid=0 cid=0 count=0 total=13\n", ""},
		{"batch as JSON", "-format batch -json", full, `{"offset":0,"uid":7,"cid":-1,"count":2,"total":35,"entries":[` +
			`{"offset":17,"group":1,"type":2,"timestamp":-3,"size":2,"content":"6869"},` +
			`{"offset":27,"group":4,"type":0,"timestamp":0,"size":0,"content":""}]}` + "\n", ""},
		{"batch limit", "-format batch -json -max-size 34", empty + full, emptyJSON, "at byte 13"},

		{"one datagram", "-format frame -json -max-size 3", "\x00\n\n", `{"offset":0,"type":0,"frame":"data","size":2,"content":"0a0a"}` + "\n", ""},
		{"a datagram a line", "-format frame -hex", "14\r\n\r\n0x14, 0x2,\r0b03\n01 02 ff 02 68 69\n0a026869\n15-04-00\n28",
			aliveText + "offset=1 line=3 type=20 frame=probe missed=2\n" +
				"offset=3 line=4 type=11 frame=logout id=3\n" +
				"offset=5 line=5 type=1 frame=text from=2 to=-1 size=2\n" + hiRow +
				"offset=11 line=6 type=10 frame=login size=2\n" + hiRow +
				"offset=15 line=7 type=21 frame=user id=4 size=0\n" +
				"offset=18 line=8 type=40 frame=raw size=0\n", ""},
		{"bad datagram", "-format frame -hex", "14\n0b 03 01\n14", aliveText, "line 2: frame: logout at byte 2"},
		{"datagram with bad hex", "-format frame -hex", "14\n14 0", aliveText, "line 2, column 4"},
		{"wrapped datagram", "-format frame -hex", "14\n00-01-\n02", aliveText, "put each datagram on one line"},
		{"datagram limit", "-format frame -hex -max-size 1", "14\n14 00", aliveText, "line 2: the datagram is over the limit of 1"},
		{"empty datagram", "-format frame", "", "", "the datagram is empty"},
	} {
		t.Run(c.name, func(t *testing.T) {
			stdout, stderr, status := wiredump(c.args, c.input)
			wiretest.Equal(t, c.stdout, stdout)
			contains(t, stderr, c.failure)
			wiretest.Equal(t, min(len(c.failure), 1), status)
		})
	}
}

func TestUsage(t *testing.T) {
	for args, want := range map[string]string{
		"file -hex":                     "after the flags",
		"-format xml":                   "unknown format",
		"-max-size -1":                  "negative",
		"-listen a":                     "go together",
		"-to b":                         "go together",
		"-listen :0 -to ws://b:1/play":  "-to takes host:port",
		"-listen a -to b -hex":          "reads TCP",
		"-listen a -to b file":          "reads TCP",
		"-listen a -to b -format frame": "reads TCP",
		"-format batch -size-len 2":     "need -format stream",
		"-big-endian":                   "SizeLen must be 1 to 8",
		"-uvarint -size-len 2":          "Uvarint takes no other field",
		"-header-len 2 -size-len 4":     "inside the header",
		"-short -1":                     "negative",
		"-hex -decimal":                 "not both",
		"-time":                         "needs -listen",
		"-type Say":                     "needs -schema",
		"-schema a -uvarint":            "with -type",
		"-summary -format batch":        "go by Class and Flag",
		"-no-such-flag":                 "not defined",
	} {
		stdout, stderr, status := wiredump(args, hi)
		contains(t, stderr, want, usage)
		wiretest.Equal(t, "", stdout)
		wiretest.Equal(t, 2, status)
	}
	_, stderr, status := wiredump("-h", "")
	contains(t, stderr, "-size-adjust")
	wiretest.Equal(t, 0, status)
}

func TestReadsAFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a capture")
	wiretest.NoError(t, os.WriteFile(name, []byte(hi), 0o600))
	var stdout strings.Builder
	wiretest.Equal(t, 0, run(t.Context(), []string{"-json", name}, nil, &stdout, io.Discard))
	wiretest.Equal(t, hiJSON, stdout.String())
}

func TestFailedOutputIsAnError(t *testing.T) {
	for _, args := range [][]string{nil, {"-format", "frame"}} {
		r, w := io.Pipe()
		r.Close()
		var stderr strings.Builder
		wiretest.Equal(t, 1, run(t.Context(), args, strings.NewReader("\x00\x00\x00\x00\x00\x00"), w, &stderr))
		contains(t, stderr.String(), io.ErrClosedPipe.Error())
	}
}

func TestControlCharactersNeverGetThrough(t *testing.T) {
	text := []byte("\x00\a\b\r\x1b]0;x\x1f\x7f\x9b\u009b\u202e\u2066\xff\"\\")
	m := wiretest.Encode(t, message.Message{Class: 0x1b, Content: text})
	for _, c := range []struct {
		args string
		wire []byte
	}{
		{"", m},
		{"-header-len 6 -size-offset 2 -size-len 4", m},
		{"-format batch", wiretest.Encode(t, batch.Batch{Entries: []batch.Entry{{Content: text}}})},
		{"-format frame", wiretest.Encode(t, frame.Text{Body: string(text)})},
		{"-format frame", wiretest.Encode(t, frame.Login{Name: string(text)})},
		{"-format frame", wiretest.Encode(t, frame.User{Name: string(text)})},
	} {
		plain, _, _ := wiredump(c.args, string(c.wire))
		contains(t, plain, "|.....]0;x.......|")
		asJSON, _, _ := wiredump(c.args+" -json", string(c.wire))
		contains(t, asJSON, hex.EncodeToString(text))
		wiretest.Equal(t, true, json.Valid([]byte(asJSON)))
		_, failure, status := wiredump(c.args, "\x9b"+string(text))
		wiretest.Equal(t, 1, status)
		printable(t, plain+asJSON+failure)
	}
}

var properties = wiretest.Properties{"the rows agree with hex.Dump": rowsAgreeWithHexDump}

func TestProperties(t *testing.T) { properties.Check(t) }

func rowsAgreeWithHexDump(t *rapid.T) {
	content := wiretest.Bytes(600).Draw(t, "content")
	var p printer
	p.content(content)
	_, rows, _ := bytes.Cut(p.buf, []byte("\n"))
	wiretest.Equal(t, strings.Fields(hex.Dump(content)), strings.Fields(string(rows)))
}

func TestOutputIsLive(t *testing.T) {
	for args, input := range map[string]string{
		"":                   hi,
		"-hex":               "01 00 02 00 00 00 68 69\n",
		"-hex -format frame": "14\r",
	} {
		stdin, typed := io.Pipe()
		shown, stdout := io.Pipe()
		status := make(chan int)
		go func() { status <- run(t.Context(), strings.Fields(args+" -json"), stdin, stdout, io.Discard) }()
		io.WriteString(typed, input)
		line, err := bufio.NewReader(shown).ReadString('\n')
		wiretest.NoError(t, err)
		contains(t, line, `{"offset":0,`)
		typed.Close()
		wiretest.Equal(t, 0, <-status)
	}
}
