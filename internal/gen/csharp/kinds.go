package csharp

import (
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// A Go struct becomes a C# struct or a class, depending on its fields and its uses. So a
// compatible change to the protocol can turn one into the other. The user's code mostly
// still compiles, but its copies become aliases, or its aliases copies. This file finds
// such changes, so that wiregen can announce them.

// KindChanges returns a line for each type that is a struct in the C# of one
// version, and a class in that of the other.
func KindChanges(old, next *schema.Protocol) (lines []string) {
	before, now := &generator{protocol: old}, &generator{protocol: next}
	before.describeClasses()
	now.describeClasses()
	for _, s := range schema.Successions(old, next) {
		c := now.classes[s.Next.Name]
		line := describeKindChange(c.name, c.isStruct)
		if before.classes[s.Old.Name].isStruct != c.isStruct && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// KindChangesInFile is [KindChanges] for two texts of a generated file. It knows a
// type by its name.
func KindChangesInFile(old, next []byte) (lines []string) {
	wasStruct := map[string]bool{}
	for _, d := range classesIn(old) {
		wasStruct[d.name] = d.keyword == "struct"
	}
	for _, d := range classesIn(next) {
		isStruct := d.keyword == "struct"
		if was, known := wasStruct[d.name]; known && was != isStruct {
			lines = append(lines, describeKindChange(d.name, isStruct))
		}
	}
	return lines
}

// classesIn returns the declarations of the classes and structs in a generated file.
func classesIn(text []byte) []declaration {
	return slices.DeleteFunc(declarationsIn(string(text)), func(d declaration) bool {
		return d.keyword != "struct" && d.keyword != "class"
	})
}

func describeKindChange(name string, isStruct bool) string {
	if isStruct {
		return fmt.Sprintf("in C#, %s was a class and is now a struct, so assigning one now copies it; check the code that changes one through another variable", name)
	}
	return fmt.Sprintf("in C#, %s was a struct and is now a class, so assigning one no longer copies it, and its default is null; check the code that keeps or changes a copy. "+
		"A struct has only numbers and such structs, up to %d bytes, and is no message or variant", name, largestStruct)
}
