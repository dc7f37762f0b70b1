package ws

import (
	"context"
	"errors"
	"fmt"
)

func (Dialer) dial(context.Context, string) (*conn, error) {
	return nil, fmt.Errorf("dial under js/wasm: %w", errors.ErrUnsupported)
}
