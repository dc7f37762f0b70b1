package main

import (
	"context"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/mem"

	"github.com/gamewire/gamewire/internal/dev/bench/pb"
)

// grpcCodec gives grpc-go vtprotobuf's generated code in place of reflection.
type grpcCodec struct{}

func (grpcCodec) Name() string { return "proto" }

func (grpcCodec) Marshal(v any) (mem.BufferSlice, error) {
	b, err := v.(interface{ MarshalVT() ([]byte, error) }).MarshalVT()
	return mem.BufferSlice{mem.SliceBuffer(b)}, err
}

func (grpcCodec) Unmarshal(data mem.BufferSlice, v any) error {
	buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer buffer.Free()
	return v.(interface{ UnmarshalVT([]byte) error }).UnmarshalVT(buffer.ReadOnlyData())
}

// grpcCaller returns a unary call with no TLS, deadline or interceptor. The windows are
// fixed, which stops the pings that would estimate them, and with workers above zero the
// server reuses that many goroutines.
func grpcCaller(r *rig, workers int, targets []uint32) func(caller int, seq uint32) int {
	const window = 16 << 20
	server := grpc.NewServer(grpc.ForceServerCodecV2(grpcCodec{}), grpc.NumStreamWorkers(uint32(workers)),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window))
	// This is what protoc-gen-go-grpc writes for a service of one method.
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "Game", Methods: []grpc.MethodDesc{{
		MethodName: "Cast",
		Handler: func(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			cast := new(pb.Cast)
			if err := decode(cast); err != nil {
				return nil, err
			}
			return &pb.Reply{Seq: cast.Seq, Code: uint32(len(cast.Targets)), X: 1, Y: 2, Z: 3, Note: "hit"}, nil
		},
	}}}, nil)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r.running.Go(func() { server.Serve(listener) })

	client := must(grpc.NewClient("passthrough:///"+listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(), grpc.WithDisableRetry(),
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(grpcCodec{}), grpc.StaticMethod())))
	context.AfterFunc(r.ctx, func() {
		client.Close()
		server.Stop()
	})
	return func(_ int, seq uint32) int {
		reply := new(pb.Reply)
		check(client.Invoke(context.Background(), "/Game/Cast", &pb.Cast{Seq: seq, Spell: 2, Targets: targets}, reply))
		return int(reply.Seq) + int(reply.Code)
	}
}
