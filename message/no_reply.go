package message

// NoReply answers a call whose //wire:call directive names no reply. It only says that the call
// has succeeded. It is sent as an empty struct is, so a later version can put a struct of
// optional extensions in its place, under //wire:was NoReply.
type NoReply struct{}

// AppendBinary implements [encoding.BinaryAppender]. It appends nothing.
func (NoReply) AppendBinary(dst []byte) ([]byte, error) { return dst, nil }

// WireDecode is as for [Decodable]. It checks and skips a later version's extensions.
func (NoReply) WireDecode(content []byte) (NoReply, error) {
	return NoReply{}, new(Extensions).UnmarshalBinary(content)
}

// WireDecodeWithin is as for [Decodable].
func (v NoReply) WireDecodeWithin(content []byte, _ int64) (NoReply, int64, error) {
	v, err := v.WireDecode(content)
	return v, 0, err
}
