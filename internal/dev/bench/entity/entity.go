// Package entity holds the structs that the benchmarks encode.
package entity

//msgp:tuple Snapshot Entity

// Snapshot is the state of a scene at one tick.
type Snapshot struct {
	Tick     uint32
	Entities []Entity
}

// Entity is one thing in a scene.
type Entity struct {
	ID           uint32
	Kind         uint8
	X, Y, Z, Yaw float32
	Health       int16
	Alive        bool
	Name         string
}
