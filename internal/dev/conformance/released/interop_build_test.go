//go:build interop

package released

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// release is the commit whose clients must keep playing.
const release = "d6cb0cb2c1843ffa8c868961cf35facc783faa26"

// releasedClient is a program in testdata/player, on the release's generated code and runtime.
type releasedClient struct {
	name      string
	webSocket bool
	// build compiles it in the folder that checkOutRelease returned, and returns its command.
	build func(t *testing.T, dir string) []string
}

var releasedClients = []releasedClient{
	{name: "go", build: func(t *testing.T, dir string) []string { return []string{build(t, dir, ".")} }},
	{name: "dotnet", build: func(t *testing.T, dir string) []string { return buildCSharp(t, dir, "dotnet") }},
	{name: "mono", build: func(t *testing.T, dir string) []string { return buildCSharp(t, dir, "mono") }},
	{name: "typescript", webSocket: true, build: buildTypeScript},
}

// checkOutRelease takes the release from git's history, adds the frozen protocol and the
// players to it, and runs its wiregen. It returns the players' folder.
func checkOutRelease(t *testing.T) string {
	old := t.TempDir()
	archive := filepath.Join(t.TempDir(), "release.tar")
	t.Log("this needs the repository's whole history; a shallow clone gets it with git fetch --unshallow")
	run(t, root, "git", "archive", "--output", archive, release)
	run(t, old, "tar", "-xf", archive)

	protocol := filepath.Join(old, "internal/dev/conformance/released/realm")
	declarations, err := os.ReadFile("realm/realm.go")
	wiretest.NoError(t, err)
	wiretest.NoError(t, os.MkdirAll(protocol, 0o700))
	wiretest.NoError(t, os.WriteFile(filepath.Join(protocol, "realm.go"), declarations, 0o600))
	players := filepath.Join(old, "internal/dev/conformance/released/player")
	wiretest.NoError(t, os.CopyFS(players, os.DirFS("testdata/player")))
	run(t, protocol, build(t, old, "./message/wiregen"), "-cs", "../player/Messages.cs", "-namespace", "Released", "-ts", "../player/messages.ts")

	// The same schema shows that the generator is the release's, and that the protocol is unchanged.
	want, err := os.ReadFile(vectors + "/wire.json")
	wiretest.NoError(t, err)
	got, err := os.ReadFile(filepath.Join(protocol, "wire.json"))
	wiretest.NoError(t, err)
	wiretest.Equal(t, string(want), string(got))
	return players
}

func buildCSharp(t *testing.T, dir, runtime string) []string {
	program := filepath.Join(t.TempDir(), "player")
	run(t, root, "bash", ".ci/csc", runtime, program, "-recurse:"+filepath.Join(dir, "*.cs"))
	return []string{program}
}

func buildTypeScript(t *testing.T, dir string) []string {
	tools, err := filepath.Abs(root + "/internal/clients/typescript/node_modules")
	wiretest.NoError(t, err)
	run(t, dir, "node", tools+"/typescript/bin/tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "preserve", "--target", "es2022",
		"--typeRoots", tools+"/@types", "--types", "node", "player.mts")
	bundle := filepath.Join(t.TempDir(), "player.mjs")
	run(t, dir, tools+"/.bin/esbuild", "--bundle", "--format=esm", "--outfile="+bundle, "player.mts")
	return []string{"node", "--experimental-websocket", "--no-warnings", bundle} // Node 20 keeps WebSocket behind a flag
}
