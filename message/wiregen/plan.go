package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/gen/golang"
	"github.com/gamewire/gamewire/internal/gen/load"
	"github.com/gamewire/gamewire/internal/schema"
)

// schemaFile describes every message of the package.
const schemaFile = "wire.json"

// A plan is a job among the other go:generate lines of its package. Every run loads
// the messages of all of them, so that each writes the same wire.json and gives a
// type the same name.
type plan struct {
	job
	source *load.Package
	lines  []job
}

func newPlan(j job, source *load.Package) *plan {
	p := &plan{job: j, source: source}
	for _, line := range source.Lines {
		other := job{dir: j.dir, from: line.Position}
		err := other.parse(line.Args, io.Discard)
		if err == nil && len(other.against) == 0 {
			p.lines = append(p.lines, other)
		}
	}
	return p
}

func (p *plan) request() (r load.Request) {
	for _, j := range append(slices.Clone(p.lines), p.job) {
		for _, name := range j.types {
			r.Types = append(r.Types, load.Asked{Text: name, Position: j.position()})
		}
		for _, rename := range j.renames {
			r.Renames = append(r.Renames, load.Asked{Text: rename, Position: j.position()})
		}
	}
	// Runs by hand have no line, and are known only by what they wrote.
	for _, path := range slices.Sorted(maps.Keys(p.source.Outputs)) {
		if !p.isOutdated(path) && !p.isPlanned(path) {
			for _, name := range headerTypes(p.source.Outputs[path]) {
				r.Types = append(r.Types, load.Asked{Text: name, Position: path + ":1"})
			}
		}
	}
	return r
}

// check refuses flags that contradict each other or another line's.
func (p *plan) check() (err error) {
	// oneLineOnly fails if several of the package's lines match.
	oneLineOnly := func(clash string, match func(job) bool) {
		var lines []string
		for _, other := range p.lines {
			if match(other) {
				lines = append(lines, other.position())
			}
		}
		if len(lines) > 1 {
			err = errors.Join(err, fmt.Errorf("%s would both %s", strings.Join(lines, " and "), clash))
		}
	}
	for i, name := range p.types {
		if slices.Contains(p.types[:i], name) {
			err = errors.Join(err, fmt.Errorf("%s: -type has %s twice; list it once", p.position(), name))
		}
		oneLineOnly("write the methods of "+name+"; list it once", func(other job) bool { return slices.Contains(other.types, name) })
	}
	if len(p.types) > 0 {
		oneLineOnly("write "+filepath.Base(p.listedPath())+"; join the lines, or put another type first", func(other job) bool { return other.listedPath() == p.listedPath() })
	}
	for _, client := range [][2]string{{"cs", p.cs}, {"ts", p.ts}} {
		language, name := client[0], client[1]
		if name == "" {
			continue
		}
		if filepath.Ext(name) != "."+language {
			err = errors.Join(err, fmt.Errorf("%s: -%s takes a file's name; write one such as Messages.%[2]s", p.position(), language))
		}
		oneLineOnly("write "+name+"; join the lines, or name two files", func(other job) bool {
			return slices.Contains([]string{filepath.Clean(other.cs), filepath.Clean(other.ts)}, filepath.Clean(name))
		})
	}
	return err
}

// listedPath returns the Go file of the types that j lists, or "" if it lists none.
func (j job) listedPath() string {
	if len(j.types) == 0 {
		return ""
	}
	// The go command passes over a file whose name starts with an underscore.
	return j.path(strings.TrimLeft(strings.ToLower(j.types[0]), "_") + gen.ListedSuffix)
}

// header returns the first line of the files that hold the job's own types.
func (j job) header() string {
	if len(j.types) == 0 {
		return gen.Marker + ". DO NOT EDIT."
	}
	return fmt.Sprintf("%s -type %s. DO NOT EDIT.", gen.Marker, strings.Join(j.types, ","))
}

// headerTypes returns the types that a file's header names, if it has one.
func headerTypes(code []byte) []string {
	_, rest, _ := bytes.Cut(code, []byte(gen.Marker+" -type "))
	list, _, _ := bytes.Cut(rest, []byte(". DO NOT EDIT"))
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == ',' })
}

func isDeclared(m *schema.Message) bool { return m.Role != schema.RoleContent }

// givesClients reports whether j's clients get m.
func (j job) givesClients(m *schema.Message) bool {
	return slices.Contains(j.types, m.Name) || len(j.types) == 0 && isDeclared(m)
}

// outputs makes every file of the job.
func (p *plan) outputs(whole *schema.Protocol) (all []output, err error) {
	add := func(files []output, failure error) {
		all = append(all, files...)
		err = errors.Join(err, failure)
	}

	// Clients come first, as the likelier to be out of reach when they are saved.
	forClients := whole.Only(p.givesClients)
	if p.cs != "" {
		add(p.csharpFiles(forClients))
	}
	if p.ts != "" {
		add(p.typescriptFiles(forClients))
	}

	add(p.goFile(p.path(gen.DeclaredFile), job{}.header(), "wireGen", whole.Only(isDeclared)))
	if len(p.types) > 0 {
		listed := whole.Only(func(m *schema.Message) bool { return !isDeclared(m) && slices.Contains(p.types, m.Name) })
		add(p.goFile(p.listedPath(), p.header(), "wireOf"+p.types[0], listed))
	}
	text, failure := whole.JSON()
	add([]output{{p.path(schemaFile), text}}, failure)
	return all, err
}

func (p *plan) goFile(path, header, prefix string, protocol *schema.Protocol) ([]output, error) {
	if len(protocol.Messages) == 0 {
		return nil, nil
	}
	code, err := golang.Generate(protocol, golang.Options{Header: header, Prefix: prefix, Declaration: p.source.Declaration})
	return []output{{path, code}}, err
}
