package csharp

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

// printer collects indented lines of C#.
type printer struct {
	text   bytes.Buffer
	depth  int
	locals int
}

func newPrinter(depth int) printer { return printer{depth: depth} }

func (p *printer) String() string { return p.text.String() }

func (p *printer) line(format string, args ...any) {
	p.text.WriteString(strings.Repeat("    ", p.depth))
	fmt.Fprintf(&p.text, format+"\n", args...)
}

func (p *printer) blank() { p.text.WriteByte('\n') }

// open prints a line and begins the block after it.
func (p *printer) open(format string, args ...any) {
	p.line(format, args...)
	p.line("{")
	p.depth++
}

func (p *printer) close() {
	p.depth--
	p.line("}")
}

// advance prints the call of a codec, which moves at on, and the statement fail for its fault.
func (p *printer) advance(call, fail string) {
	p.line("at = %s;", call)
	p.line("if (at < 0) %s", fail)
}

// local returns a name that no other variable of the current method has.
func (p *printer) local(stem string) string {
	p.locals++
	return fmt.Sprint(stem, p.locals)
}

var (
	// C# ends a line at any of these, so one within a comment would turn the rest into code.
	lineEnd     = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
	notInXML    = regexp.MustCompile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
	xmlEntities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// doc prints text, if there is any, as a documentation comment.
func (p *printer) doc(text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	lines := lineEnd.Split(xmlEntities.Replace(text), -1)
	if len(lines) == 1 {
		lines[0] = "<summary>" + lines[0] + "</summary>"
	} else {
		lines = append(append([]string{"<summary>"}, lines...), "</summary>")
	}
	for _, line := range lines {
		p.line("%s", strings.TrimSpace("/// "+notInXML.ReplaceAllString(line, " ")))
	}
}

// plus returns the expression for position moved on by offset.
func plus(position string, offset int64) string {
	if offset == 0 {
		return position
	}
	return fmt.Sprint(position, " + ", offset)
}
