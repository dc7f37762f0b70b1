// Package webgl is the protocol with which Gamewire.jslib is tested in a browser. .ci/webgl runs that test.
package webgl

//go:generate go run github.com/gamewire/gamewire/message/wiregen -cs generated/WebGL.cs -namespace WebGL

// Blob goes both ways. The client sends each one back, and leaves after an empty one.
//
//wire:message 1 1
type Blob struct{ Data []byte }
