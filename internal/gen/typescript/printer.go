package typescript

import (
	"fmt"
	"strings"
)

// printer gathers indented lines of source.
type printer struct {
	strings.Builder
	depth int
}

func (p *printer) line(format string, args ...any) {
	if format != "" {
		p.WriteString(strings.Repeat("  ", p.depth))
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// open prints a line that starts a block, and close one that ends it.
func (p *printer) open(format string, args ...any) {
	p.line(format, args...)
	p.depth++
}

func (p *printer) close(text string) {
	p.depth--
	p.line("%s", text)
}

// reopen prints a line such as "} else {".
func (p *printer) reopen(text string) {
	p.close(text)
	p.depth++
}

// lines prints what another printer has gathered, at p's depth.
func (p *printer) lines(other *printer) {
	for line := range strings.Lines(other.String()) {
		p.line("%s", strings.TrimSuffix(line, "\n"))
	}
}

// list prints a property that is an array, with a line for each element.
func (p *printer) list(property string, elements []string) {
	if len(elements) == 0 {
		p.line("%s: [],", property)
		return
	}
	p.open("%s: [", property)
	for _, element := range elements {
		p.line("%s,", element)
	}
	p.close("],")
}

// doc prints a Go doc comment, whose text must not be able to end it.
func (p *printer) doc(text string) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "*/", `*\/`)
	switch {
	case text == "":
	case !strings.Contains(text, "\n"):
		p.line("/** %s */", text)
	default:
		p.line("/**")
		for line := range strings.Lines(text) {
			p.line("%s", strings.TrimRight(" * "+line, " \r\n"))
		}
		p.line(" */")
	}
}

// catching prints body in a try block that adds the variable part to an error's path.
func (p *printer) catching(part string, body func()) {
	p.open("try {")
	body()
	p.reopen("} catch (error) {")
	p.line("throw $.within(error, %s);", part)
	p.close("}")
}

// eachIndex prints a loop over i, in which an error's path gains the index.
func (p *printer) eachIndex(count string, body func()) {
	p.line("let i = 0;")
	p.catching("i", func() {
		p.open("for (; i < %s; i++) {", count)
		body()
		p.close("}")
	})
}

// fieldBody is the body of a function that handles several fields. It keeps a
// variable up to date with the one that an error would be about.
type fieldBody struct {
	printer
	field     string
	usesField bool
	runs      int
}

// about makes the errors of the lines that follow gain that path.
func (b *fieldBody) about(path string) {
	if path != b.field {
		b.line("field = %q;", path)
		b.field = path
		b.usesField = true
	}
}

// nextRun returns a new variable for where a run of fixed-size values starts.
func (b *fieldBody) nextRun() string {
	b.runs++
	if b.runs > 1 {
		return fmt.Sprint("at", b.runs)
	}
	return "at"
}

// function prints a function with that body.
func (p *printer) function(signature string, b *fieldBody) {
	p.open("function %s {", signature)
	if b.usesField {
		p.line(`let field = "";`)
		p.catching("field", func() { p.lines(&b.printer) })
	} else {
		p.lines(&b.printer)
	}
	p.close("}")
}
