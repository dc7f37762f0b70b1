package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
)

func (r result) print(w io.Writer) {
	fmt.Fprintf(w, "\n### %s\n\n", r.title)
	row := func(name string, cell func(column int) string) {
		fmt.Fprintf(w, "| %s |", name)
		for column := range r.inputs {
			fmt.Fprintf(w, " %s |", cell(column))
		}
		fmt.Fprintln(w)
	}
	row("`-run "+r.name+"`", func(column int) string { return r.inputs[column].label })
	row("---", func(int) string { return "---:" })
	for _, name := range r.names {
		row(name, func(column int) string { return r.scores[column][name].String() })
	}
	for _, x := range r.ratios {
		row(fmt.Sprintf("**%s** against %s", x.ours, strings.Join(x.against, " or ")), func(column int) string {
			return fmt.Sprintf("**%.2fx**", r.speedup(x, column))
		})
	}
}

func (r result) speedup(x ratio, column int) float64 {
	best := math.Inf(1)
	for _, name := range x.against {
		best = min(best, r.scores[column][name].ns)
	}
	return best / r.scores[column][x.ours].ns
}

// String gives the time, and in brackets the garbage, or allocations worth noting.
func (s score) String() string {
	text := fmt.Sprintf("%.0f", s.ns)
	if s.ns < 100 {
		text = fmt.Sprintf("%.1f", s.ns)
	}
	if s.hasGarbage {
		text += fmt.Sprintf(" (%.0f B)", s.garbage)
	} else if s.allocs >= 0.05 {
		text += fmt.Sprintf(" (%.1f)", s.allocs)
	}
	return text
}

// chart draws the first input's rates as an SVG bar chart, the first contender
// in colour.
func (r result) chart() []byte {
	const width, barsAt, longest, rowHeight, top = 760, 300, 340, 36, 48
	scores, fastest := r.scores[0], math.Inf(1)
	for _, s := range scores {
		fastest = min(fastest, s.ns)
	}
	var svg bytes.Buffer
	height := top + rowHeight*len(r.names) + 10
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="14">`+"\n", width, height)
	fmt.Fprintf(&svg, `<rect width="%d" height="%d" rx="6" fill="#fff"/>`+"\n", width, height)
	fmt.Fprintln(&svg, `<text x="16" y="28" font-weight="bold">Read, route, decode and reply: million requests a second</text>`)
	for i, name := range r.names {
		y, bar, colour := top+rowHeight*i, int(longest*fastest/scores[name].ns), "#9aa5b1"
		if i == 0 {
			colour = "#0b7fab"
		}
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", barsAt-10, y+18, name)
		fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%d" height="26" fill="%s"/>`+"\n", barsAt, y, bar, colour)
		fmt.Fprintf(&svg, `<text x="%d" y="%d">%.1f</text>`+"\n", barsAt+bar+8, y+18, 1000/scores[name].ns)
	}
	fmt.Fprintln(&svg, "</svg>")
	return svg.Bytes()
}
