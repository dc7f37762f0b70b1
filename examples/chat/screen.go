package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
)

// screen is the only way to the terminal. It replaces whatever a terminal might
// obey, so a peer cannot move the cursor, start a line or reverse the text.
type screen struct{ w io.Writer }

func (s screen) printf(format string, args ...any) {
	fmt.Fprintln(s.w, strings.Map(printable, fmt.Sprintf(format, args...)))
}

func printable(r rune) rune {
	switch {
	case r == '\t':
		return ' '
	case unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r): // emoji and Persian need joiners
		return r
	default:
		return unicode.ReplacementChar
	}
}

// label starts with the ID, which a player cannot choose.
func label(p session.Player) string { return strings.TrimSpace(fmt.Sprintf("[%d] %s", p.ID, p.Name)) }

func (s screen) show(e session.Event) {
	text, isText := e.Frame.(frame.Text)
	switch {
	case e.Kind == session.Joined:
		s.printf("* %s joined", label(e.Player))
	case e.Kind == session.Left && e.Reason != session.Closed:
		s.printf("* %s left (%v)", label(e.Player), e.Reason)
	case !isText:
	case text.From == frame.System:
		s.printf("* server: %s", text.Body)
	case text.To == frame.Everyone:
		s.printf("%s: %s", label(e.Player), text.Body)
	default:
		s.printf("(to %d) %s: %s", text.To, label(e.Player), text.Body)
	}
}
