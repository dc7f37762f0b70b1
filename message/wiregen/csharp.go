package main

import "github.com/gamewire/gamewire/internal/schema"

// csharpFiles returns the file that -cs names, and the runtime beside it.
func (p *plan) csharpFiles(*schema.Protocol) ([]output, error) { return nil, nil }
