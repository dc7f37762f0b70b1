package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// ownNames are what the generated C# declares beside the user's names, and
	// objectNames what every class inherits.
	ownNames    = []string{"Read", "Write", "Wire"}
	objectNames = []string{"Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"}

	// Every C# keyword, of today or to come, looks like this.
	maybeKeyword = regexp.MustCompile(`^(__)?[a-z]+$`)
	notInName    = regexp.MustCompile(`[^\pL\d_]`)
	dottedName   = regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)*$`)
)

func escape(name string) string { return maybeKeyword.ReplaceAllString(name, "@$0") }

// distinct returns the names as C# identifiers. One that is taken, or repeats
// an earlier one, gains underscores until it is like no other.
func distinct(names, taken []string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		for renamed := false; slices.Contains(taken, name) || renamed && slices.Contains(names, name); renamed = true {
			name += "_"
		}
		out[i], taken = escape(name), append(slices.Clip(taken), name)
	}
	return out
}

// classNames names the class of each record. Messages have the first choice.
func classNames(s *schema) ([]*layout, map[*layout]string) {
	records := slices.Clone(s.messages)
	for _, r := range s.records {
		if !slices.Contains(records, r) {
			records = append(records, r)
		}
	}
	var wanted []string
	for _, r := range records {
		wanted = append(wanted, title(r.name))
	}
	names := map[*layout]string{}
	for i, name := range distinct(wanted, ownNames) {
		names[records[i]] = name
	}
	return records, names
}

// namespace defaults to a name made of the package's and the file's, so that
// generated files can share a project even when they share a struct.
func namespace(pkg string, j job) (string, error) {
	if j.namespace == "" {
		stem := strings.TrimSuffix(filepath.Base(j.cs), ".cs")
		return title(pkg) + title(notInName.ReplaceAllString(stem, "")), nil
	}
	if !dottedName.MatchString(j.namespace) {
		return "", fmt.Errorf("%s: %q is no C# namespace; write one such as Game.Net", j.directive(), j.namespace)
	}
	parts := strings.Split(j.namespace, ".")
	for i := range parts {
		parts[i] = escape(parts[i])
	}
	return strings.Join(parts, "."), nil
}
