package typescript

// What the output does is tested in Node, by .ci/typescript. These tests need only Go.

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// protocol returns a resolved protocol whose one message is the first struct.
func protocol(t *testing.T, structs ...*schema.Struct) *schema.Protocol {
	t.Helper()
	p := &schema.Protocol{
		Messages: []*schema.Message{{Name: structs[0].Name, Role: schema.RoleContent, StructID: structs[0].ID}},
		Structs:  structs,
	}
	wiretest.NoError(t, p.Resolve())
	return p
}

func record(name string, fields ...*schema.Field) *schema.Struct {
	return &schema.Struct{ID: name, Name: name, Fields: fields}
}

func field(name string, kind schema.Kind, typeName string) *schema.Field {
	return &schema.Field{Name: name, Type: &schema.Type{Kind: kind, Name: typeName}}
}

func source(t *testing.T, p *schema.Protocol) string {
	t.Helper()
	text, err := File(p)
	wiretest.NoError(t, err)
	return string(text)
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("the output lacks %q:\n%s", want, text)
		}
	}
}

func TestUnknownNodesFail(t *testing.T) {
	for name, change := range map[string]func(m *schema.Message, number, text *schema.Type){
		"role":     func(m *schema.Message, _, _ *schema.Type) { m.Role = "future" },
		"kind":     func(_ *schema.Message, number, _ *schema.Type) { number.Kind = "future" },
		"encoding": func(_ *schema.Message, number, _ *schema.Type) { number.Encoding = "future" },
		"count":    func(_ *schema.Message, _, text *schema.Type) { text.Count = "future" },
	} {
		number, text := field("Number", schema.KindInt32, ""), field("Text", schema.KindString, "")
		p := protocol(t, record("M", number, text))
		change(p.Messages[0], number.Type, text.Type)
		if _, err := File(p); err == nil || !strings.Contains(err.Error(), name+` "future"`) {
			t.Errorf("an unknown %s gives %v", name, err)
		}
	}
}

// Each struct holds the next one twice, so writing them out in place would double the
// output at every level.
func TestOutputGrowsInLineWithTheSchema(t *testing.T) {
	size := func(depth int, leaf schema.Kind) int {
		var structs []*schema.Struct
		for i := range depth {
			next := fmt.Sprint("S", i+1)
			structs = append(structs, record(fmt.Sprint("S", i), field("A", schema.KindStruct, next), field("B", schema.KindStruct, next)))
		}
		return len(source(t, protocol(t, append(structs, record(fmt.Sprint("S", depth), field("Leaf", leaf, "")))...)))
	}
	for _, leaf := range []schema.Kind{schema.KindUint8, schema.KindString} {
		if short, long := size(8, leaf), size(16, leaf); long > 2*short {
			t.Errorf("with a %s, 8 levels take %d bytes and 16 take %d", leaf, short, long)
		}
	}
}

func TestNamesThatTypeScriptUses(t *testing.T) {
	p := protocol(t,
		record("class", field("__proto__", schema.KindStruct, "class_"), field("__proto___", schema.KindStruct, "Date")),
		record("class_"), record("Date", field("At", schema.KindTime, "")))
	wantAll(t, source(t, p), "export const class__: $.Codec<class__>", `$.codec(owner$, "class",`,
		"  __proto____: class_;", "  __proto___: Date;", "  At: globalThis.Date;")
}

func TestProtocolValue(t *testing.T) {
	p := protocol(t, record("protocol"))
	if text := source(t, p); strings.Contains(text, "$.Protocol") {
		t.Errorf("with no routed message there is nothing to connect with:\n%s", text)
	}
	p.Messages[0].Role, p.Messages[0].Class, p.Messages[0].Flag = schema.RoleMessage, 18, 3
	wantAll(t, source(t, p), "export const protocol_: $.Message<protocol_>", "export const protocol: $.Protocol",
		`0x1203: "protocol",`, fmt.Sprintf(`fingerprint: "%x",`, p.Fingerprint()))
}

func TestDocCommentsStayComments(t *testing.T) {
	s := record("M", field("A", schema.KindBool, ""))
	s.Doc, s.Fields[0].Doc = "M is 100%d.\n\nIt matches */*.\n", "A ends with */\n"
	wantAll(t, source(t, protocol(t, s)), "/**\n * M is 100%d.\n *\n * It matches *\\/*.\n */\nexport interface M", "  /** A ends with *\\/ */\n  A: boolean;")
}

func TestDocCommentsGiveUnitsAndLimits(t *testing.T) {
	text, wait := field("Text", schema.KindString, ""), field("Wait", schema.KindDuration, "")
	text.Type.Max, wait.Doc = 360, "Wait is the cooldown.\n"
	wantAll(t, source(t, protocol(t, record("M", text, wait))),
		"  /** At most 360 bytes of UTF-8. */\n  Text: string;", "   * Wait is the cooldown.\n   * In milliseconds.\n   */\n  Wait: number;")
}

func TestRuntimeIsOneModule(t *testing.T) {
	text := string(Runtime(protocol(t, record("M")), []byte("// Parts: codecs snapshots connection\r\n")))
	if !strings.HasPrefix(text, gen.Marker) {
		t.Error("the runtime lacks the marker by which wiregen knows its files")
	}
	wantAll(t, text, "\nclass TableReplica", "\nclass Client")
	if strings.Contains(text, "\nimport ") || strings.Count(text, "\nclass WireError") != 1 || strings.Contains(text, ` from ".`) {
		t.Errorf("the runtime is not joined:\n%s", text)
	}
}
