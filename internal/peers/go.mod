module github.com/gamewire/gamewire/internal/peers

go 1.26.2

require (
	github.com/cloudwego/netpoll v0.7.2
	github.com/deneonet/benc v1.1.7
	github.com/google/flatbuffers v25.12.19+incompatible
	github.com/libp2p/go-msgio v0.3.0
	github.com/planetscale/vtprotobuf v0.6.0
	github.com/gamewire/gamewire v0.0.0
	github.com/tinylib/msgp v1.6.5
	google.golang.org/protobuf v1.36.12
)

require (
	github.com/bytedance/gopkg v0.1.1 // indirect
	github.com/cloudwego/gopkg v0.1.4 // indirect
	github.com/libp2p/go-buffer-pool v0.0.2 // indirect
	github.com/multiformats/go-varint v0.0.6 // indirect
	github.com/philhofer/fwd v1.2.0 // indirect
	github.com/stretchr/testify v1.12.1 // indirect
	golang.org/x/exp v0.0.0-20231110203233-9a3e6036ecaa // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/gamewire/gamewire => ../..
