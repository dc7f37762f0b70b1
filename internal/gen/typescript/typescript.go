// Package typescript is wiregen's TypeScript back end. It prints a protocol as
// types and codecs, which call the runtime in internal/clients/typescript.
package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

const header = gen.Marker + ". DO NOT EDIT.\n"

// pure comes before a call, and lets a bundler drop it if its result is not used.
const pure = "/* @__PURE__ */ "

// generator holds the state of one output file.
//
// The names that it invents all contain a $, which no Go name can, so they never
// clash with the protocol's. The runtime is imported as $ for the same reason.
type generator struct {
	tables *schema.Tables
	names  map[string]string // what each struct, union and enum is exported as

	// helpers are the functions and tables that are not exported. Each is printed
	// when it is first needed, so the file has none that is unused.
	helpers printer
	printed map[string]string // a helper's name, by what it is for
	err     error
}

// File returns the source of p's types and codecs. It imports what [Runtime] returns,
// by way of a [Forwarder], and both must lie beside it.
func File(p *schema.Protocol) ([]byte, error) {
	g := &generator{
		tables: schema.NewTables(p), names: exportedNames(p),
		printed: map[string]string{},
	}
	var out printer
	out.WriteString(header)
	if len(p.Messages) == 0 {
		out.line("\nexport {};")
		return []byte(out.String()), nil
	}
	out.line("")
	out.line(`import * as $ from "./gamewire.js";`)
	out.line("\n/** What a Client knows this file's types by. */")
	out.line("const owner$ = {};")
	g.declareTypes(&out, p)
	for _, m := range p.Messages {
		g.declareMessage(&out, m)
	}
	declareProtocol(&out, p)
	return []byte(out.String() + g.helpers.String()), g.err
}

// declareMessage prints m's codec.
func (g *generator) declareMessage(out *printer, m *schema.Message) {
	name := g.names[m.Struct.Name]
	value := fmt.Sprintf("%s$.codec(owner$, %q, %s, %s)", pure, m.Name, g.contentReader(m.Struct, ""), g.contentWriter(m.Struct))
	var of string
	switch m.Role {
	case schema.RoleReply, schema.RoleContent:
		of = fmt.Sprintf("$.Codec<%s>", name)
	case schema.RoleSnapshot:
		of = fmt.Sprintf("$.SnapshotType<%s, %s>", name, g.listsType(m.Snapshot))
		value = fmt.Sprintf("%s$.snapshot(%d, %d, %s, () => [%s])", pure, m.Class, m.Flag, value, g.snapshotTables(m))
	case schema.RoleMessage:
		of = fmt.Sprintf("$.Message<%s>", name)
		value = fmt.Sprintf("%s$.message(%d, %d, %s)", pure, m.Class, m.Flag, value)
	case schema.RoleCall:
		reply := g.names[m.Reply.Struct.Name]
		of = fmt.Sprintf("$.Call<%s, %s>", name, reply)
		// The reply's codec may come later in the file, so it is looked up when it is needed.
		value = fmt.Sprintf("%s$.call(%d, %d, %s, () => %s)", pure, m.Class, m.Flag, value, reply)
	default:
		g.unknown("role", string(m.Role))
	}
	out.line("")
	out.doc(m.Struct.Doc)
	out.line("export const %s: %s = %s;", name, of, value)
}

// declareProtocol prints the value that a Client is made from, if p has routed messages.
func declareProtocol(out *printer, p *schema.Protocol) {
	if !slices.ContainsFunc(p.Messages, (*schema.Message).Routed) {
		return
	}
	out.line("\n/** This version of the protocol, for a Client. */")
	out.open("export const protocol: $.Protocol = {")
	out.open("names: {")
	for _, m := range p.Messages {
		if m.Routed() {
			out.line("0x%02x%02x: %q,", m.Class, m.Flag, m.Name)
		}
	}
	out.close("},")
	var unreliable []string
	for _, m := range p.Messages {
		if m.Unreliable {
			unreliable = append(unreliable, fmt.Sprintf("0x%02x%02x", m.Class, m.Flag))
		}
	}
	if len(unreliable) > 0 {
		out.line("unreliable: [%s],", strings.Join(unreliable, ", "))
	}
	out.line(`fingerprint: "%x",`, p.Fingerprint())
	out.line(`digest: "%x",`, control.Digest(p.Fingerprint()))
	out.line("owner: owner$,")
	out.close("};")
}

// helper returns the name of the helper for that purpose. The first time, it calls
// print, which may ask for other helpers; those come before it in the file.
func (g *generator) helper(purpose, name string, print func(out *printer)) string {
	if earlier, ok := g.printed[purpose]; ok {
		return earlier
	}
	g.printed[purpose] = name
	var out printer
	print(&out)
	g.helpers.WriteString("\n" + out.String())
	return name
}

// unknown fails the file over a node that was added to the schema after this back end.
func (g *generator) unknown(what, value string) string {
	if g.err == nil {
		g.err = fmt.Errorf("the TypeScript back end does not know the %s %q", what, value)
	}
	return "never"
}
