package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gamewire/gamewire/internal/gen/typescript"
	"github.com/gamewire/gamewire/internal/schema"
)

// typescriptFiles returns the file that -ts names, the runtime beside it, and a .js file that forwards to each.
func (p *plan) typescriptFiles(protocol *schema.Protocol) ([]output, error) {
	if strings.HasSuffix(p.ts, ".d.ts") {
		return nil, fmt.Errorf("%s: -ts writes code, which a .d.ts file cannot hold; name one such as messages.ts", p.position())
	}
	path := p.path(p.ts)
	// Windows and macOS ignore the case of a file's name.
	if strings.EqualFold(filepath.Base(path), typescript.RuntimeFile) {
		return nil, fmt.Errorf("%s: the runtime is written to %s; give -ts another name, such as messages.ts", p.position(), typescript.RuntimeFile)
	}
	code, err := typescript.File(protocol)
	if err != nil {
		return nil, err
	}
	runtimePath := filepath.Join(filepath.Dir(path), typescript.RuntimeFile)
	existing, _ := os.ReadFile(runtimePath) // save reports a file that is there and cannot be read

	var files []output
	for _, module := range []output{{path, code}, {runtimePath, typescript.Runtime(protocol, existing)}} {
		files = append(files, module)
		if stem, ok := strings.CutSuffix(module.path, ".ts"); ok {
			files = append(files, output{stem + ".js", typescript.Forwarder(filepath.Base(module.path))})
		}
	}
	return files, nil
}
