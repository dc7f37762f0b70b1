package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen/typescript"
	"github.com/gamewire/gamewire/internal/schema"
)

// typescriptFiles returns the file that -ts names, and the runtime beside it.
func (p *plan) typescriptFiles(protocol *schema.Protocol) ([]output, error) {
	if strings.HasSuffix(p.ts, ".d.ts") {
		return nil, fmt.Errorf("%s: -ts writes code, which a .d.ts file cannot hold; name one such as messages.ts", p.position())
	}
	path, runtime := p.path(p.ts), typescript.Runtime()
	code, err := typescript.File(protocol)
	files := []output{{path, code}}
	for _, name := range slices.Sorted(maps.Keys(runtime)) {
		// Windows and macOS ignore the case of a file's name.
		if strings.EqualFold(name, filepath.Base(path)) {
			return nil, fmt.Errorf("%s: the runtime is written to %s; give -ts another name, such as messages.ts", p.position(), name)
		}
		files = append(files, output{filepath.Join(filepath.Dir(path), name), runtime[name]})
	}
	return files, err
}
