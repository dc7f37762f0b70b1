package doccheck

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

var (
	root     = os.DirFS("../../..")
	goBlock  = regexp.MustCompile("(?s)```go\r?\n(.*?)```")
	fileLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// files returns the text of each file with that ending, by its path.
func files(t *testing.T, ending string) map[string]string {
	found := map[string]string{}
	wiretest.NoError(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Base(name) == "node_modules" {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(name, ending) {
			var text []byte
			text, err = fs.ReadFile(root, name)
			found[name] = string(text)
		}
		return err
	}))
	if len(found) == 0 {
		t.Fatalf("found no %s file", ending)
	}
	return found
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestGoBlocksAreTakenFromCompiledCode(t *testing.T) {
	var code strings.Builder
	for _, text := range files(t, ".go") {
		code.WriteString(squeeze(text))
	}
	for name, text := range files(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			if !strings.Contains(code.String(), squeeze(block[1])) {
				t.Errorf("%s has code that no Go file has:\n%s", name, block[1])
			}
		}
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	for name, text := range files(t, ".md") {
		for _, link := range fileLink.FindAllStringSubmatch(goBlock.ReplaceAllString(text, ""), -1) {
			if _, err := fs.Stat(root, path.Join(path.Dir(name), link[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
