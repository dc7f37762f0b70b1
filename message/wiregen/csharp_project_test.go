package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// twoProtocols has the packages a and b, whose messages differ and whose Vec is the same.
var twoProtocols = files{
	"a/p.go": "package p\ntype Vec struct{ X, Y float32 }\n//wire:message 1 1\ntype Move struct{ To Vec }",
	"b/p.go": "package p\ntype Vec struct{ X, Y float32 }\n//wire:snapshot 1 2\ntype World struct{ At Vec }",
}

func csharpFilesIn(t *testing.T, dir string) []string {
	names := slices.Sorted(maps.Keys(readFiles(t, dir)))
	return slices.DeleteFunc(names, func(name string) bool { return filepath.Ext(name) != ".cs" })
}

// mustRefuse checks that a run in the package pkg fails with those words, and writes nothing.
func mustRefuse(t *testing.T, dir, pkg, args string, words ...string) {
	t.Helper()
	before := readFiles(t, dir)
	said, status := wiregen(filepath.Join(dir, pkg), args)
	wiretest.Equal(t, 1, status)
	contains(t, filepath.ToSlash(said), words...)
	wiretest.Equal(t, before, readFiles(t, dir))
}

func TestOnePlainStructBringsFewLinesOfCSharp(t *testing.T) {
	dir := files{"p.go": "package p\ntype M struct{ ID uint32; Name string }"}.write(t)
	mustGenerate(t, dir, "-type M -cs out/M.cs")
	lines := 0
	for _, text := range readFiles(t, filepath.Join(dir, "out")) {
		lines += lineCount(text)
	}
	if lines >= 2500 {
		t.Errorf("one struct brings %d lines", lines)
	}
}

func TestProtocolsInOneFolderShareThePartsThatTheyNeed(t *testing.T) {
	dir := twoProtocols.write(t)
	out := filepath.Join(dir, "Assets")
	mustGenerate(t, filepath.Join(dir, "a"), "-cs ../Assets/A.cs")
	wiretest.Equal(t, []string{"A.cs", "Gamewire.Connection.cs", "Gamewire.cs"}, csharpFilesIn(t, out))
	mustGenerate(t, filepath.Join(dir, "b"), "-cs ../Assets/B.cs")
	wiretest.Equal(t, []string{"A.cs", "B.cs", "Gamewire.Connection.cs", "Gamewire.Snapshots.cs", "Gamewire.cs"}, csharpFilesIn(t, out))

	// A part that only the other protocol needs is kept up to date too.
	want := readFiles(t, out)
	files{"Gamewire.Snapshots.cs": want["Gamewire.Snapshots.cs"][:200]}.writeTo(t, out)
	mustGenerate(t, filepath.Join(dir, "a"), "-cs ../Assets/A.cs")
	wiretest.Equal(t, want, readFiles(t, out))
}

func TestTheJslibComesWithTheConnection(t *testing.T) {
	dir := twoProtocols.write(t)
	mustGenerate(t, filepath.Join(dir, "a"), "-cs ../Assets/A.cs -csruntime ../Assets/Net")
	contains(t, readFiles(t, filepath.Join(dir, "Assets", "Net"))["Gamewire.jslib"], "mergeInto(LibraryManager.library")

	plain := files{"p.go": "package p\ntype M struct{ ID uint32 }"}.write(t)
	mustGenerate(t, plain, "-type M -cs out/M.cs")
	wiretest.Equal(t, false, fileExists(filepath.Join(plain, "out", "Gamewire.jslib")))
}

func TestASecondRuntimeInAProjectIsRefused(t *testing.T) {
	for _, marker := range []string{"Assets/x", "client/Game.csproj", "client/project.godot"} {
		dir, root := twoProtocols.write(t), filepath.Dir(marker)
		files{marker: "", root + "/obj/Gamewire.cs": job{}.header()}.writeTo(t, dir)
		mustGenerate(t, filepath.Join(dir, "a"), "-cs ../"+root+"/a/A.cs")
		second := "-cs ../" + root + "/b/B.cs"
		mustRefuse(t, dir, "b", second, "add -csruntime ../"+root+"/a")

		mustGenerate(t, filepath.Join(dir, "b"), second+" -csruntime ../"+root+"/a")
		wiretest.Equal(t, []string{"B.cs"}, csharpFilesIn(t, filepath.Join(dir, root, "b")))
		wiretest.Equal(t, true, fileExists(filepath.Join(dir, root, "a", "Gamewire.Snapshots.cs")))
	}
}

func TestFoldersOutsideAProjectEachGetARuntime(t *testing.T) {
	dir := twoProtocols.write(t)
	mustGenerate(t, filepath.Join(dir, "a"), "-cs ../one/A.cs")
	mustGenerate(t, filepath.Join(dir, "b"), "-cs ../two/B.cs")
	wiretest.Equal(t, true, fileExists(filepath.Join(dir, "two", "Gamewire.cs")))
}

func TestANameThatANeighbourDeclaresIsRefused(t *testing.T) {
	dir := twoProtocols.write(t)
	mustGenerate(t, filepath.Join(dir, "a"), "-cs ../Assets/A.cs -namespace Game")
	edited := "\ufeff" + strings.ReplaceAll(readFiles(t, dir)["Assets/A.cs"], "\n", "\r\n")
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "Assets", "A.cs"), []byte(edited), 0o666))

	const second = "-cs ../Assets/B.cs -namespace Game"
	mustRefuse(t, dir, "b", second, "Assets/A.cs already declares Game.Vec", "-rename Vec=")
	mustGenerate(t, filepath.Join(dir, "b"), second+" -rename Vec=Spot")
	wiretest.Equal(t, edited, readFiles(t, dir)["Assets/A.cs"])
}

func TestAnotherSpellingOfAFolderIsNoNeighbour(t *testing.T) {
	dir := twoProtocols.write(t)
	mustGenerate(t, filepath.Join(dir, "a"), "-cs ../Assets/Net/Messages.cs")
	want := readFiles(t, filepath.Join(dir, "Assets", "Net"))
	// Where the file system tells the two spellings apart, a link makes them one folder.
	if other := filepath.Join(dir, "Assets", "net"); !fileExists(other) {
		wiretest.NoError(t, os.Symlink("Net", other))
	}
	mustGenerate(t, filepath.Join(dir, "a"), "-cs ../Assets/net/Messages.cs")
	wiretest.Equal(t, want, readFiles(t, filepath.Join(dir, "Assets", "Net")))
}

func TestMisusedCSharpFlagsAreRefused(t *testing.T) {
	dir := twoProtocols.write(t)
	mustRefuse(t, dir, "a", "-cs gamewire.snapshots.cs", "belongs to the runtime")
	mustRefuse(t, dir, "a", "-cs A.cs -csruntime Gamewire.cs", "-csruntime takes a folder")
}
