package csharp

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// Options says where and how to write a protocol's C#.
type Options struct {
	Path      string
	Header    string // the file's first line
	Namespace string // by default the names of the package and the file, joined
	// ImportPath is that of the protocol's package. It tells a type that two packages
	// share from two types that only have one name.
	ImportPath string
}

// Files returns the files to write, by their absolute paths: p's own, the runtime, and
// any in the same namespace whose share of the types has changed.
func Files(p *schema.Protocol, o Options) (map[string][]byte, error) {
	namespace, err := escapeNamespace(cmp.Or(o.Namespace, fileName(p, o.Path)))
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(o.Path)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(filepath.Base(path), RuntimeFile) {
		return nil, errors.New("the file name " + RuntimeFile + " belongs to the runtime; write another, such as Messages.cs")
	}
	generated, err := generatedNear(path)
	if err != nil {
		return nil, err
	}

	files := map[string][]byte{}
	var sharing []source
	for _, s := range generated {
		if filepath.Base(s.path) == RuntimeFile {
			files[s.path] = Runtime()
		} else if s.path != path && strings.Contains(s.text, "\nnamespace "+namespace+"\n") {
			sharing = append(sharing, s)
		}
	}
	if len(files) == 0 {
		files[filepath.Join(filepath.Dir(path), RuntimeFile)] = Runtime()
	}

	text, err := generate(p, o, namespace, declarationsIn(sharing))
	if err != nil {
		return nil, err
	}
	sharing = append(sharing, source{path, text})
	slices.SortFunc(sharing, func(a, b source) int { return strings.Compare(filepath.ToSlash(a.path), filepath.ToSlash(b.path)) })
	before := slices.Clone(sharing)
	if err := settle(sharing); err != nil {
		return nil, err
	}
	for i, s := range sharing {
		if s.path == path || s != before[i] {
			files[s.path] = []byte(s.text)
		}
	}
	return files, nil
}

// generatedNear returns the generated C# files that are compiled together with path:
// those of its project or, if it is in none, of its directory.
func generatedNear(path string) ([]source, error) {
	root, isProject := projectOf(filepath.Dir(path))
	var found []source
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && filepath.Clean(path) != root && (!isProject || isLeftOut(path)):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(path) != ".cs":
			return nil
		}
		data, err := os.ReadFile(path)
		// An editor or a checkout may have added a byte order mark, or changed the line ends.
		if text := strings.TrimPrefix(string(data), "\ufeff"); strings.HasPrefix(text, gen.Marker) {
			found = append(found, source{path, strings.ReplaceAll(text, "\r\n", "\n")})
		}
		return err
	})
	return found, err
}

// projectOf returns the root of the C# project that dir is in, or else dir itself.
func projectOf(dir string) (root string, found bool) {
	for root = dir; !isProject(root); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return dir, false
		}
	}
	return root, true
}

// isProject reports whether all the C# below dir is compiled together, as in Unity's
// Assets, a Godot project or the directory of a project file.
func isProject(dir string) bool {
	if filepath.Base(dir) == "Assets" {
		return true
	}
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == "project.godot" || filepath.Ext(e.Name()) == ".csproj"
	})
}

// isLeftOut reports whether a directory within a project is not compiled with it.
func isLeftOut(dir string) bool {
	name := filepath.Base(dir)
	// Library is where Unity caches packages; a path in Packages has the whole project as its root.
	isUnityCache := name == "Library" && exists(filepath.Join(dir, "..", "ProjectSettings"))
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || name == "bin" || name == "obj" || isUnityCache
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
