package message

// NoReply is the reply type of a call whose //wire:call directive names none. A handler returns it
// to say only that the call has succeeded. It has the bytes of an empty struct, so a later version
// can replace it with a struct of optional extensions that is marked //wire:was NoReply.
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
