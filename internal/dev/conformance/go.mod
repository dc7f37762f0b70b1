// These tests compare generated code with an independent model. They compile some 25,000
// generated lines, so they are a module of their own, which `go test ./...` at the root and
// the library's users both pass over. .ci/run runs them.
module github.com/gamewire/gamewire/internal/dev/conformance

go 1.25

require (
	github.com/google/go-cmp v0.7.0
	github.com/gamewire/gamewire v0.0.0
	pgregory.net/rapid v1.3.0
)

replace github.com/gamewire/gamewire => ../../..
