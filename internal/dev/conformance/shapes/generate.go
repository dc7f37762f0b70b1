// Package shapes declares messages with every type, option and kind of growth that
// wiregen supports, to test the generated code of each language with.
package shapes

//go:generate go run github.com/gamewire/gamewire/message/wiregen
