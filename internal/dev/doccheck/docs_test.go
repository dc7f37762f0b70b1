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
	root      = os.DirFS("../../..")
	codeBlock = regexp.MustCompile("(?s)```(\\w+)\r?\n(.*?)```")
	fileLink  = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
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

func TestCodeBlocksAreTakenFromCompiledCode(t *testing.T) {
	for language, ending := range map[string]string{"go": ".go", "csharp": ".cs", "ts": ".ts"} {
		var code strings.Builder
		for _, text := range files(t, ending) {
			code.WriteString(squeeze(text))
		}
		// The examples keep their generated files in a folder that git ignores.
		compiled := strings.ReplaceAll(code.String(), "./generated/", "./")
		for name, text := range files(t, ".md") {
			for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
				if block[1] == language && !strings.Contains(compiled, squeeze(block[2])) {
					t.Errorf("%s has code that no %s file has:\n%s", name, ending, block[2])
				}
			}
		}
	}
}

func TestLinksLeadToFilesAndHeadings(t *testing.T) {
	pages := files(t, ".md")
	for name, text := range pages {
		for _, link := range fileLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"
			if link[2] != "" && !strings.Contains(strings.ToLower(pages[target]), heading) {
				t.Errorf("%s: %s has no heading for #%s", name, target, link[2])
			}
		}
	}
}
