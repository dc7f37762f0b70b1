// Package rpgpb has protobuf's and vtprotobuf's code for schema/rpg.proto, once go generate has run.
package rpgpb

//go:generate go run ../../schema/protoc ../../schema/rpg.proto features=marshal+unmarshal+size+pool,pool=github.com/gamewire/gamewire/internal/dev/bench/pb/rpgpb.Snapshot,pool=github.com/gamewire/gamewire/internal/dev/bench/pb/rpgpb.Entity,pool=github.com/gamewire/gamewire/internal/dev/bench/pb/rpgpb.Vec3
