package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/gen/csharp"
)

// A second runtime or a type declared twice would give the user hundreds of compiler
// errors, none with the fix. So wiregen reads the generated files that are compiled
// together with its output, to refuse such a clash. It never changes them.

// csharpNeighbours returns the other generated C# files of path's project or, if it is
// in none, of its directory.
func csharpNeighbours(path string) ([]csharp.Neighbour, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	root, inProject := csharpProjectOf(filepath.Dir(path))
	var found []csharp.Neighbour
	// The separator makes WalkDir follow a root that is a symbolic link.
	err = filepath.WalkDir(root+string(filepath.Separator), func(other string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && filepath.Clean(other) != root && (!inProject || isNotCompiled(other)):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(other) != ".cs" || isSameFile(other, path):
			return nil
		}
		data, err := os.ReadFile(other)
		text := strings.TrimPrefix(string(data), "\ufeff") // an editor may have added a byte order mark
		if strings.HasPrefix(text, gen.Marker) {
			found = append(found, csharp.Neighbour{Path: other, Text: text})
		}
		return err
	})
	return found, err
}

// csharpProjectOf returns the root of the C# project that dir is in, or else dir itself.
func csharpProjectOf(dir string) (root string, found bool) {
	for root = dir; !isCSharpProject(root); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return dir, false
		}
	}
	return root, true
}

// isCSharpProject reports whether all the C# below dir is compiled together, as in
// Unity's Assets, a Godot project or the directory of a project file.
func isCSharpProject(dir string) bool {
	if filepath.Base(dir) == "Assets" {
		return true
	}
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == "project.godot" || filepath.Ext(e.Name()) == ".csproj"
	})
}

// isNotCompiled reports whether a directory within a project is left out of it.
func isNotCompiled(dir string) bool {
	name := filepath.Base(dir)
	// Library is where Unity caches packages; a path in Packages has the whole project as its root.
	isUnityCache := name == "Library" && fileExists(filepath.Join(dir, "..", "ProjectSettings"))
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || name == "bin" || name == "obj" || isUnityCache
}

// isSameFile asks the file system, since on Windows and macOS Assets/net and Assets/Net are one folder.
func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
