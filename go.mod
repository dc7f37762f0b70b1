module github.com/gamewire/gamewire

go 1.25

ignore node_modules

require (
	github.com/google/go-cmp v0.7.0
	pgregory.net/rapid v1.3.0
)

require github.com/coder/websocket v1.8.15
