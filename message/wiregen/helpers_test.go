package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// files holds the text of files by their paths, with slashes.
type files map[string]string

// write makes a folder of the files. In Go source, ' stands for a backquote.
func (f files) write(t *testing.T) string {
	return f.writeTo(t, t.TempDir())
}

func (f files) writeTo(t *testing.T, dir string) string {
	for name, text := range f {
		path := filepath.Join(dir, name)
		wiretest.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		wiretest.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "'", "`")), 0o666))
	}
	return dir
}

func readFiles(t *testing.T, dir string) files {
	all, root := files{}, os.DirFS(dir)
	wiretest.NoError(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(root, path)
		all[path] = string(text)
		return err
	}))
	return all
}

// wiregen runs as if from line 1 of dir's p.go. It returns what was printed,
// with paths relative to dir, and the exit status.
func wiregen(dir, args string) (string, int) {
	var stderr strings.Builder
	status := command(job{dir: dir, file: "p.go", line: "1", pkg: "p"}, strings.Fields(args), &stderr)
	return strings.ReplaceAll(stderr.String(), dir+string(filepath.Separator), ""), status
}

func mustGenerate(t *testing.T, dir, args string) {
	t.Helper()
	if said, status := wiregen(dir, args); status != 0 || said != "" {
		t.Fatalf("status %d: %s", status, said)
	}
}

// tryGo runs the go command, offline, and returns what it printed.
func tryGo(dir string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	// The host's own GOARCH spares a second build of the standard library.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOFLAGS=", "GOWORK=off", "GOARCH=")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := tryGo(dir, args...)
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lineCount(text string) int { return strings.Count(text, "\n") }

// wiregen runs go list. With -mod=mod, that would edit the tests' go.mod files, and look
// online for the packages that they leave out on purpose.
func TestMain(m *testing.M) {
	os.Setenv("GOFLAGS", strings.ReplaceAll(os.Getenv("GOFLAGS"), "-mod=mod", ""))
	m.Run()
}
