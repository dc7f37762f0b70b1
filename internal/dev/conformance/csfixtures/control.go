package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// saveControlVectors writes control.json in the form that ControlTests.cs reads. It must
// run in the directory of this module.
func saveControlVectors(dir string) {
	data, err := os.ReadFile("../../../testdata/control.json")
	check(err)
	var sections map[string][]map[string]json.RawMessage
	check(json.Unmarshal(data, &sections))

	var lines bytes.Buffer
	for name, rows := range sections {
		for _, row := range rows {
			lines.WriteString("section=" + name)
			printFields(&lines, "", row)
			lines.WriteString("\n")
		}
	}
	check(os.WriteFile(filepath.Join(dir, "control.tsv"), lines.Bytes(), 0o666))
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
