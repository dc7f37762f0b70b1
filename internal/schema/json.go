package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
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
	// Package json turns bytes that are not UTF-8 into U+FFFD, which would alter a name
	// silently. So they are refused here, as are the zero bytes that UTF-16 has.
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("this is not UTF-8 text: if it is UTF-16, as from PowerShell's >, save it as UTF-8")
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	f := file{Protocol: new(Protocol)}
	if err := json.Unmarshal(text, &f); err != nil {
		return nil, fmt.Errorf("line %d: not a wire.json: %w", lineOf(err, text), err)
	}
	switch f.Version {
	case 0:
		return nil, fmt.Errorf(`not a wire.json: it has no "wiregen" version`)
	case fileVersion:
		return f.Protocol, f.Resolve()
	}
	return nil, fmt.Errorf("this wire.json has version %d, and this release reads only %d; upgrade gamewire", f.Version, fileVersion)
}

// lineOf returns the line of the last byte that json.Unmarshal read before it gave err.
func lineOf(err error, text []byte) int {
	var read int64
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		read = syntax.Offset
	} else if mismatch := new(json.UnmarshalTypeError); errors.As(err, &mismatch) {
		read = mismatch.Offset
	}
	last := max(min(read, int64(len(text)))-1, 0)
	return 1 + bytes.Count(text[:last], []byte("\n"))
}
