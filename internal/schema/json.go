package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// fileVersion is the version of wire.json's form. It changes only if an older
// reader would misread a newer file.
const fileVersion = 1

// file is the whole of wire.json.
type file struct {
	Version int `json:"wiregen"`
	*Protocol
}

// JSON returns the text of wire.json.
func (p *Protocol) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(file{fileVersion, p}, "", "  ")
	return append(text, '\n'), err
}

// Parse reads the text of wire.json, and resolves the protocol in it.
func Parse(text []byte) (*Protocol, error) {
	f := file{Protocol: new(Protocol)}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &f); err != nil {
		return nil, fmt.Errorf("not a wire.json in UTF-8: %w", err)
	}
	switch f.Version {
	case 0:
		return nil, fmt.Errorf(`not a wire.json: it has no "wiregen" version`)
	case fileVersion:
		return f.Protocol, f.Resolve()
	}
	return nil, fmt.Errorf("this wire.json has version %d, and this release reads only %d; upgrade gamewire", f.Version, fileVersion)
}
