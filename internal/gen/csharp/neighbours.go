package csharp

import (
	"fmt"
	"regexp"
	"strings"
)

// Several generated files can have one namespace, as long as no two declare the same
// name. Each is written by a separate run of wiregen, which learns the names that are
// taken by reading the others.

// A Neighbour is another generated file that is compiled together with the one being printed.
type Neighbour struct{ Path, Text string }

// declaration is a type at the top level of a generated file.
type declaration struct{ keyword, name string }

var declarationLine = regexp.MustCompile(`(?m)^    (?:public|internal) (?:sealed |static |partial )*(struct|class|interface|enum) (\S+)`)

func declarationsIn(text string) (all []declaration) {
	for _, match := range declarationLine.FindAllStringSubmatch(text, -1) {
		all = append(all, declaration{keyword: match[1], name: match[2]})
	}
	return all
}

// namesTaken returns the path of the neighbour that declares each name in the namespace.
func namesTaken(namespace string, neighbours []Neighbour) map[string]string {
	opening := regexp.MustCompile(`(?m)^namespace ` + regexp.QuoteMeta(namespace) + `\r?$`)
	taken := map[string]string{}
	for _, n := range neighbours {
		if !opening.MatchString(n.Text) {
			continue
		}
		for _, d := range declarationsIn(n.Text) {
			taken[d.name] = n.Path
		}
	}
	return taken
}

// checkClashes refuses the first of names that a neighbour has taken.
func checkClashes(namespace string, names []string, taken map[string]string) error {
	for _, name := range names {
		if path, ok := taken[name]; ok {
			return fmt.Errorf("%s already declares %s.%s; give this file another -namespace, or the type another name with -rename %s=NewName. "+
				"If that file is outdated, delete it", path, namespace, name, strings.TrimPrefix(name, "@"))
		}
	}
	return nil
}
