package traces

import "github.com/gamewire/gamewire/message/snapshot"

// Snapshots returns what a receiver is sent for each state, if its newest acknowledgement
// is always lag ticks old.
func Snapshots[T any, P snapshot.Declared[T]](states []T, lag int) ([][]byte, error) {
	source, replica := snapshot.NewSource[T, P](), snapshot.NewReplica[T, P]()
	var viewer snapshot.Viewer
	var received T
	sent, seqs := make([][]byte, len(states)), make([]uint32, len(states))
	for tick := range states {
		if tick >= lag {
			viewer.Ack(seqs[tick-lag])
		}
		err := source.Publish(&states[tick])
		if err != nil {
			return nil, err
		}
		sent[tick] = source.Append(nil, &viewer)
		seqs[tick], err = replica.Apply(sent[tick], &received)
		if err != nil {
			return nil, err
		}
	}
	return sent, nil
}

// MeanSize returns the mean length of the messages.
func MeanSize(messages [][]byte) float64 {
	total := 0
	for _, m := range messages {
		total += len(m)
	}
	return float64(total) / float64(len(messages))
}
