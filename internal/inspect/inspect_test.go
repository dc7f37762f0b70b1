package inspect_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/inspect"
	"github.com/gamewire/gamewire/internal/inspect/internal/camp"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// The tests of packages shapes and worlds, under internal/dev/conformance, compare every
// type and tag with an independent codec. These pin the spelling, and what lies between messages.

const schemaText = `{"wiregen": 1, "messages": [
 {"name": "Buy", "role": "call", "class": 1, "flag": 1, "struct": "Buy", "reply": "Bought"},
 {"name": "Bought", "role": "reply", "struct": "Bought"},
 {"name": "Say", "role": "message", "class": 2, "flag": 1, "struct": "Say"},
 {"name": "Bag", "role": "message", "class": 2, "flag": 2, "struct": "Bag"},
 {"name": "Void", "role": "message", "class": 2, "flag": 3, "struct": "Void"}
], "structs": [
 {"id": "Buy", "fields": [{"name": "Color", "type": {"kind": "uint8", "name": "Color"}}]},
 {"id": "Bought", "fields": [{"name": "Gold", "type": {"kind": "int64", "encoding": "varint"}}, {"name": "Luck", "type": {"kind": "float32"}}]},
 {"id": "Say", "fields": [{"name": "Text", "type": {"kind": "string"}}]},
 {"id": "Bag", "fields": [
  {"name": "Item", "type": {"kind": "union", "name": "Item"}},
  {"name": "Slots", "type": {"kind": "map", "key": {"kind": "uint8"}, "elem": {"kind": "bool"}}}]},
 {"id": "Empty", "fields": []},
 {"id": "Void", "fields": [{"name": "All", "type": {"kind": "list", "elem": {"kind": "struct", "name": "Empty"}}}]}
], "unions": [{"name": "Item", "variants": [{"number": 1, "name": "Buy", "struct": "Buy"}]}],
"enums": [{"name": "Color", "kind": "uint8", "constants": [
 {"name": "Red", "value": "1"}, {"name": "Scarlet", "value": "1"}, {"name": "a\u001b\n}", "value": "2"}]}]}`

func load(t wiretest.TB, text string) *inspect.Protocol {
	p, err := inspect.Load([]byte(text))
	wiretest.NoError(t, err)
	return p
}

// describe returns the lines of the messages that are shown, having checked that each is
// printable and, in JSON, valid.
func describe(t wiretest.TB, p *inspect.Protocol, options inspect.Options, messages ...message.Message) (lines []string) {
	direction := p.NewConversation().NewDirection(options)
	for _, m := range messages {
		line, result := direction.Append(nil, m)
		wiretest.Equal(t, result.Shown, len(line) > 0)
		if slices.ContainsFunc(line, func(b byte) bool { return b < ' ' || b > '~' }) || options.JSON && !json.Valid(fmt.Appendf(nil, "{%s}", line)) {
			t.Fatalf("bad line %q", line)
		}
		if result.Shown {
			lines = append(lines, string(line))
		}
	}
	return lines
}

// parse returns the message that hex spells: its Class, its Flag and its content.
func parse(t wiretest.TB, spelled string) message.Message {
	b, err := hex.DecodeString(strings.ReplaceAll(spelled, " ", ""))
	wiretest.NoError(t, err)
	return message.Message{Class: b[0], Flag: b[1], Content: b[2:]}
}

// conversation is in order, and is shown with a Short of 1.
var conversation = []struct{ hex, text, json string }{
	{"ff08 07000000 0101 01", `Buy call=7 {Color=Red}`, `"name":"Buy","call":7,"fields":{"Color":"Red"}`},
	{"ff08 08000000 0101 09", `Buy call=8 {Color=9}`, ""},
	{"ff0b 07000000", `peer.Cancel for=Buy {ID=7}`, ""},
	{"ff09 07000000 8180808080808010 0100c07f", `Bought reply=7 for=Buy {Gold=9007199254740993 Luck=NaN(0x7fc00001)}`,
		`"name":"Bought","reply":7,"for":"Buy","fields":{"Gold":"9007199254740993","Luck":"NaN(0x7fc00001)"}`},
	{"ff09 07000000 01", `peer.Reply reply=7 note="the capture lacks its call, so its type is unknown" content=0x01`, ""},
	{"ff0a 08000000 07 026e6f", `peer.Failure for=Buy {ID=8 Reason=Refused Text="no"}`, ""},
	{"ff08 09000000 0909 01", `9/9 call=9 note="the schema has no message with this Class and Flag" content=0x01`, ""},
	{"ff09 09000000", `peer.Reply reply=9 for=9/9 note="the schema lacks its call, so its type is unknown" content=0x`, ""},
	{"ff08 0a000000 0201", `Say call=10 note="the schema does not declare it as a call" content=0x`, ""},
	{"ff08 0b0000", `peer.Call error="peer.Call.ID at byte 0: needs 4 bytes but only 3 are left" content=0x0b0000`, ""},
	{"ff07 2a000000 ee", `peer.Pong {Stamp=42 $rest=0xee}`, ""},
	{"ff19 07000000 0201 026869", `Say order=7 {Text="hi"}`, ""},
	{"ff14 01000000 611e0000 60" + strings.Repeat("68", 96) + "00 00", `peer.Datagrams {ID=1 Port=7777 Keys=hidden URL="" CertificateHash=0x}`, ""},
	{"ff63 01", `255/99 note="the schema has no message with this Class and Flag" content=0x01`, ""},
	{"ff01 47574952 01" + strings.Repeat("00", 16), `peer.Hello {Mark="GWIR" Version=1 Digest=0x` + strings.Repeat("00", 16) +
		`} note="the client was generated from another version of the protocol"`, ""},

	{"0101 02", `Buy {Color="a\x1b\n}"}`, `"name":"Buy","fields":{"Color":"a\u001b\u000a}"}`},
	{"0201 0c 1b0a227f e280ae f09f9880 5c", `Say {Text="\x1b\n\"\x7f\u202e\U0001f600\\"}`, `"name":"Say","fields":{"Text":"\u001b\u000a\"\u007f\u202e\ud83d\ude00\\"}`},
	{"0201 02 68ff", `Say {Text="h\xff"}`, `"name":"Say","fields":{"Text":{"$hex":"68ff"}}`},
	{"0201 11" + strings.Repeat("61", 15) + "c3a9", `Say {Text="aaaaaaaaaaaaaaa"...+2}`, `"name":"Say","fields":{"Text":{"$text":"aaaaaaaaaaaaaaa","$more":2}}`},
	{"0201 00 050301ff 060c0168 070e0100 0863 00", `Say {Text="" $ext5=int8(-1) $ext6=string("h") $ext7=list(0x00) $ext8="kind 99"(0x)}`,
		`"name":"Say","fields":{"Text":"","$ext5":{"int8":-1},"$ext6":{"string":"h"},"$ext7":{"list":"00"},"$ext8":{"kind 99":""}}`},
	{"0201 05 68", `Say error="Say.Text at byte 0: count 5 needs 5 bytes but only 1 are left" content=0x0568`, ""},
	{"0202 010101 02 0101 0200", `Bag {Item=Buy({Color=Red}) Slots=[1:true ...+1]}`,
		`"name":"Bag","fields":{"Item":{"Buy":{"Color":"Red"}},"Slots":[{"key":1,"value":true},{"$more":1}]}`},
	{"0202 0901ab 00", `Bag {Item=$variant9(0xab) Slots=[]}`, `"name":"Bag","fields":{"Item":{"$variant9":"ab"},"Slots":[]}`},
	{"0202 00 02 0101 0100", `Bag error="Bag.Slots[1] at byte 4: the key comes twice" content=0x000201010100`, ""},
	{"0203 ffffffff07", `Void error="Void.All[65576] at byte 5: too many values take no bytes" content=0xffffffff07`, ""},
}

func conversationMessages(t wiretest.TB) (messages []message.Message) {
	for _, step := range conversation {
		messages = append(messages, parse(t, step.hex))
	}
	return messages
}

func TestConversation(t *testing.T) {
	p, messages := load(t, schemaText), conversationMessages(t)
	text, asJSON := describe(t, p, inspect.Options{Short: 1}, messages...), describe(t, p, inspect.Options{Short: 1, JSON: true}, messages...)
	for i, step := range conversation {
		if wiretest.Equal(t, step.text, text[i]); step.json != "" {
			wiretest.Equal(t, step.json, asJSON[i])
		}
	}
}

func TestEveryControlVectorFits(t *testing.T) {
	direction := load(t, schemaText).NewConversation().NewDirection(inspect.Options{})
	vectors, err := os.ReadFile("../../testdata/control.json")
	wiretest.NoError(t, err)
	var file struct{ Valid []wiretest.Row }
	wiretest.NoError(t, json.Unmarshal(vectors, &file))
	names := map[string]bool{}
	for _, row := range file.Valid {
		m, err := stream.NewReader(bytes.NewReader(row.Wire)).ReadMessage()
		wiretest.NoError(t, err)
		if line, result := direction.Append(nil, m); m.Flag != 8 && m.Flag != 9 { // these two carry another protocol's messages
			wiretest.NoError(t, result.Err)
			wiretest.Equal(t, false, bytes.Contains(line, []byte("$rest")) || !strings.HasPrefix(result.Name, "peer."))
			names[result.Name] = true
		}
	}
	wiretest.Equal(t, 13, len(names))
}

func TestPickingByName(t *testing.T) {
	p := load(t, schemaText)
	match := func(list string) inspect.Names {
		if list == "" {
			return nil
		}
		names, err := p.Match(list)
		wiretest.NoError(t, err)
		return names
	}
	for _, c := range []struct{ only, skip, want string }{
		{"Buy", "", "Buy Buy peer.Cancel Bought peer.Failure"},
		{"Bought", "", "Bought"},
		{"1/1", "peer.*", "Buy Buy Bought"},
		{"peer.Cancel, 9/*", "Buy", "peer.Cancel 9/9 peer.Reply"},
		{"", "Buy", "peer.Reply 9/9 peer.Reply"},
	} {
		var names []string
		for _, line := range describe(t, p, inspect.Options{Only: match(c.only), Skip: match(c.skip)}, conversationMessages(t)[:8]...) {
			names = append(names, strings.Fields(line)[0])
		}
		wiretest.Equal(t, c.want, strings.Join(names, " "))
	}
	for name, nearest := range map[string]string{"Say,bougth": "Bought", "ping": "peer.Ping", "Sya": "Say"} {
		_, err := p.Match(name)
		wiretest.Equal(t, true, strings.Contains(fmt.Sprint(err), "the nearest are "+nearest+","))
	}
}

func TestDamagedSchemasAreRefused(t *testing.T) {
	edit := func(old, new string) string { return strings.Replace(schemaText, old, new, 1) }
	for text, want := range map[string]string{
		"":                                 "line 1: not a wire.json",
		schemaText[:150]:                   "line 3: not a wire.json",
		"\xff\xfe{\x00":                    "UTF-8",
		`{"name": "app"}`:                  "not a wire.json",
		`{"wiregen": 1}`:                   "no message",
		edit(`"flag": 2`, `"flag": 1`):     "Class 2 and Flag 1 are taken",
		edit(`"class": 2`, `"class": 255`): "Class 255 and Flag 1 are taken",
		edit(`"key": {"kind": "uint8"}`, `"key": {"kind": "bool"}`): "cannot be a map's key",
		edit(`"Text",`, `"Text", "key": true,`):                     "cannot be a key",
		edit(`"name": "Text",`, ``):                                 "has no name",
		edit(`"fields": []`, `"extensions": [{"name": "A", "type": {"kind": "bool"}}, {"name": "B", "type": {"kind": "bool"}}]`): "two extensions",
	} {
		if _, err := inspect.Load([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	saved := load(t, "\ufeff"+strings.ReplaceAll(schemaText, "\n", "\r\n"))
	wiretest.Equal(t, []string{conversation[0].text}, describe(t, saved, inspect.Options{}, parse(t, conversation[0].hex)))
}

// FuzzConversation varies the schema as well as the messages.
func FuzzConversation(f *testing.F) {
	f.Add(schemaText, wiretest.Stream(conversationMessages(f)...))
	f.Add(camp.Schema, wiretest.Stream(worldMessages(f)...))
	f.Fuzz(func(t *testing.T, text string, wire []byte) {
		p, err := inspect.Load([]byte(text))
		if err != nil {
			return
		}
		var messages []message.Message
		for m, err := range stream.NewReader(bytes.NewReader(wire)).Views() {
			if err == nil {
				messages = append(messages, m.Clone())
			}
		}
		describe(t, p, inspect.Options{JSON: true}, messages...)
		describe(t, p, inspect.Options{JSON: true, Short: 1}, messages...)
		describe(t, p, inspect.Options{}, messages...)
	})
}

func Example() {
	protocol, err := inspect.Load([]byte(schemaText))
	if err != nil {
		panic(err)
	}
	fromClient := protocol.NewConversation().NewDirection(inspect.Options{})
	line, _ := fromClient.Append(nil, message.Message{Class: 2, Flag: 1, Content: []byte("\x02hi")})
	fmt.Printf("%s\n", line)
	// Output: Say {Text="hi"}
}
