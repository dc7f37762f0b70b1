package runner

import (
	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/message/snapshot"
)

// Feed publishes a state, and returns the snapshot for a viewer that has received all before it.
type Feed func(state model.Codec) ([]byte, error)

// NewFeed returns a Feed of pointers to T.
func NewFeed[T any, P interface {
	snapshot.Declared[T]
	model.Codec
}]() Feed {
	source, feed := snapshot.NewSource[T, P](), new(snapshot.Feed)
	return func(state model.Codec) ([]byte, error) {
		err := source.Publish(state.(P))
		return feed.Append(source.Offer(nil, feed)), err
	}
}
