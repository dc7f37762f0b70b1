// Package pb has protobuf's and vtprotobuf's code for schema/peers.proto, once go generate has run.
package pb

//go:generate go run ../schema/protoc ../schema/peers.proto features=marshal+unmarshal+unmarshal_unsafe+size+pool,pool=github.com/gamewire/gamewire/internal/dev/bench/pb.Snapshot,pool=github.com/gamewire/gamewire/internal/dev/bench/pb.Batch,pool=github.com/gamewire/gamewire/internal/dev/bench/pb.Entry
