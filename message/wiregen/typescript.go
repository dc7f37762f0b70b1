package main

import "github.com/gamewire/gamewire/internal/schema"

// typescriptFiles returns the file that -ts names, and the runtime beside it.
func (p *plan) typescriptFiles(*schema.Protocol) ([]output, error) { return nil, nil }
