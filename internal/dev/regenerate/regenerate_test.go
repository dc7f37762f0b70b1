package regenerate

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestFreshlyGeneratedCodeConforms(t *testing.T) {
	for _, verb := range []string{"generate", "test"} {
		output, err := exec.CommandContext(t.Context(), "go", "-C", "../conformance", verb, "./...").CombinedOutput()
		if err != nil {
			t.Fatalf("go -C internal/dev/conformance %s ./...: %v\n%s", verb, err, output)
		}
	}
	dependOnEveryFile(t)
}

// The go command reuses a test's result until a file that the test has looked at changes,
// and it cannot see what a child process reads. So this lists every folder of the repository.
func dependOnEveryFile(t *testing.T) {
	const root = "../../.."
	wiretest.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root || !entry.IsDir() {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		return nil
	}))
}
