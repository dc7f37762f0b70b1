package csharp

import (
	"encoding/base64"
	"slices"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/schema"
)

// routedInterface returns the interface of a message with a Class and Flag. It decides
// which of a client's methods take the message, so that misuse does not compile.
func (g *generator) routedInterface(m *schema.Message) string {
	switch m.Role {
	case schema.RoleMessage:
		if m.Unreliable {
			return "wire::IUnreliableMessage"
		}
		return "wire::IOneWayMessage"
	case schema.RoleCall:
		return "wire::ICall<" + g.qualified(m.Reply) + ">"
	case schema.RoleSnapshot:
		return "wire::ISnapshot"
	}
	return "wire::IRoutedMessage"
}

// qualified returns the name of m's class in a form that no member can hide.
func (g *generator) qualified(m *schema.Message) string {
	return "global::" + g.namespace + "." + g.classes[m.Struct.Name].name
}

// declareReply prints the method by which a client makes a call's reply.
func (g *generator) declareReply(m *schema.Message) {
	if m.Role == schema.RoleCall {
		g.line("%s %s.NewReply() => new %[1]s();", g.qualified(m.Reply), g.routedInterface(m))
		g.blank()
	}
}

// declareProtocol prints the value that a client is made with, if any message can be
// sent. Its class is Protocol, or else fallback if the namespace has that name already.
func (g *generator) declareProtocol(fallback string) {
	if !slices.ContainsFunc(g.protocol.Messages, (*schema.Message).Routed) {
		return
	}
	name := "Protocol"
	if g.inNamespace[name] > 0 {
		name = g.inNamespace.numbered(fallback)
	}
	whole := g.protocol.Fingerprint()
	hash := control.Digest(whole)

	g.blank()
	g.doc("This version of the protocol, which the server compares with its own.")
	g.open("public static class %s", name)
	g.doc("What a Wire.Client is made with.")
	g.line("public static readonly wire::ProtocolInfo Instance = new wire::ProtocolInfo(")
	g.line("    %q,", base64.StdEncoding.EncodeToString([]byte(whole)))
	g.line("    %q,", base64.StdEncoding.EncodeToString(hash[:]))
	g.line("    new system::Func<wire::IRoutedMessage>[]")
	g.line("    {")
	for _, m := range g.protocol.Messages {
		if m.Routed() {
			g.line("        () => new %s(),", g.qualified(m))
		}
	}
	g.line("    });")
	g.close()
}
