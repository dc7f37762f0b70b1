package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// saveVectors writes the rows of testdata/FILE.json in the form that Harness.cs reads. It must
// run in the directory of this module.
func saveVectors(dir, file string) {
	data, err := os.ReadFile("../../../testdata/" + file + ".json")
	check(err)
	var sections map[string]json.RawMessage
	check(json.Unmarshal(data, &sections))
	delete(sections, "about")

	var lines bytes.Buffer
	for name, section := range sections {
		var rows []map[string]json.RawMessage
		check(json.Unmarshal(section, &rows))
		for _, row := range rows {
			lines.WriteString("section=" + name)
			printFields(&lines, "", row)
			lines.WriteString("\n")
		}
	}
	check(os.WriteFile(filepath.Join(dir, file+".tsv"), lines.Bytes(), 0o666))
}

func printFields(line *bytes.Buffer, prefix string, fields map[string]json.RawMessage) {
	for key, value := range fields {
		var nested map[string]json.RawMessage
		if json.Unmarshal(value, &nested) == nil {
			printFields(line, key+".", nested)
			continue
		}
		text := string(value)
		if value[0] == '"' {
			check(json.Unmarshal(value, &text))
		}
		fmt.Fprintf(line, "\t%s%s=%s", prefix, key, text)
	}
}
