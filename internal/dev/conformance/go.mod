// These tests compare generated code with an independent model and with the release. That
// code is not committed, so run `go generate ./...` here first. `go test ./...` at the root
// does both, through package internal/dev/regenerate.
module github.com/gamewire/gamewire/internal/dev/conformance

go 1.25

require (
	github.com/google/go-cmp v0.7.0
	github.com/gamewire/gamewire v0.0.0
	pgregory.net/rapid v1.3.0
)

require github.com/coder/websocket v1.8.15 // indirect

replace github.com/gamewire/gamewire => ../../..
