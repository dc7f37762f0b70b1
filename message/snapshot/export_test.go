package snapshot

// StartAt makes a new source's first snapshot have that sequence number.
func (s *Source[T]) StartAt(seq uint32) { s.tick = seq - 1 }

// Encodings returns how many times the newest state has been encoded.
func (s *Source[T]) Encodings() int { return len(s.encodings.made) }

// Held returns how many states are kept.
func (s *Source[T]) Held() int { return s.kept }

// Held returns how many states are kept.
func (r *Replica[T]) Held() int { return len(r.states) }
