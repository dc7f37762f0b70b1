package inspect

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
)

// RouteName returns the name of a message that no schema describes: its Class and Flag, as in "7/1".
func RouteName(route message.Route) string {
	return strconv.Itoa(int(route.Class)) + "/" + strconv.Itoa(int(route.Flag))
}

// Spell returns a name as a line shows it. A Go name need not be ASCII, and an edited
// wire.json may hold anything.
func Spell(name string, asJSON bool) string {
	w := writer{json: asJSON}
	w.word(name)
	return string(w.buf)
}

// Names is a set of messages' names.
type Names map[string]bool

// Match returns the names that a comma-separated list picks. Each item is a name, or a
// [path.Match] pattern such as "peer.*" or "7/*". An item that picks nothing is an error
// that lists the nearest names. p may be nil, in which case there are only route names.
func (p *Protocol) Match(list string) (Names, error) {
	picked := Names{}
	for pattern := range strings.SplitSeq(list, ",") {
		pattern = strings.TrimSpace(pattern)
		found := false
		for name, alias := range p.candidates(strings.Contains(pattern, "/")) {
			if matches, _ := path.Match(pattern, alias); matches { // a bad pattern matches nothing
				picked[name], found = true, true
			}
		}
		if !found {
			return nil, p.noSuchName(pattern)
		}
	}
	return picked, nil
}

// candidates maps each message's name to what a pattern is compared with: that same
// name, or with byRoute its Class and Flag.
func (p *Protocol) candidates(byRoute bool) map[string]string {
	all := map[string]string{}
	if byRoute {
		for i := range 1 << 16 {
			route := message.Route{Class: uint8(i >> 8), Flag: uint8(i)}
			all[p.nameOf(route)] = RouteName(route)
		}
	} else if p != nil {
		for name := range p.byName {
			all[name] = name
		}
		for _, m := range controls {
			all[m.name] = m.name
		}
	}
	return all
}

// nameOf returns the name of the messages on a route. p may be nil.
func (p *Protocol) nameOf(route message.Route) string {
	switch {
	case p == nil:
	case p.byRoute[route] != nil:
		return p.byRoute[route].Name
	case route.Class == control.Class && controls[route.Flag] != nil:
		return controls[route.Flag].name
	}
	return RouteName(route)
}

func (p *Protocol) noSuchName(name string) error {
	if p == nil {
		return fmt.Errorf("no message is named %q: without a schema, a name is a Class and a Flag, such as 7/1", name)
	}
	distances := map[string]int{}
	for known := range p.candidates(false) {
		a, b := strings.ToLower(name), strings.ToLower(known)
		distances[known] = 2 * editDistance(a, b)
		if strings.Contains(b, a) {
			distances[known] = min(distances[known], 1)
		}
	}
	nearest := slices.Sorted(maps.Keys(distances))
	slices.SortStableFunc(nearest, func(a, b string) int { return distances[a] - distances[b] })
	return fmt.Errorf("no message is named %q; the nearest are %s, %s and %s",
		name, Spell(nearest[0], false), Spell(nearest[1], false), Spell(nearest[2], false))
}

// editDistance returns the fewest bytes to insert, delete or replace to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
