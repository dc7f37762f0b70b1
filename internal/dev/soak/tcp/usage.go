package main

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

// usage is what the process holds, and the CPU time that it has had.
type usage struct {
	heap       int64
	goroutines int
	cpuSeconds float64
}

func (u usage) within(limit usage) bool {
	return u.heap <= limit.heap && u.goroutines <= limit.goroutines
}

func metric(name string) metrics.Value {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value
}

func heapInUse() int64 { return int64(metric("/memory/classes/heap/objects:bytes").Uint64()) }

func measure() usage {
	// A collection updates the CPU figures, and two empty every sync.Pool.
	runtime.GC()
	runtime.GC()
	busy := metric("/cpu/classes/total:cpu-seconds").Float64() - metric("/cpu/classes/idle:cpu-seconds").Float64()
	return usage{heapInUse(), runtime.NumGoroutine(), busy}
}

// settle measures until usage is within limit or the patience is used up.
func settle(limit usage, patience time.Duration) usage {
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if u := measure(); u.within(limit) || time.Now().After(deadline) {
			return u
		}
	}
}

// watchHeap samples the heap, garbage included, until stop is called.
func watchHeap() (stop func() (peak int64)) {
	result := make(chan int64)
	go func() {
		tick := time.NewTicker(10 * time.Millisecond)
		defer tick.Stop()
		for peak := heapInUse(); ; peak = max(peak, heapInUse()) {
			select {
			case <-tick.C:
			case result <- peak:
				return
			}
		}
	}()
	return func() int64 { return <-result }
}

// warmUp has n goroutines wait on timers at once. The runtime never frees a
// goroutine's record or shrinks its table of timers, which would look like a leak.
func warmUp(n int) {
	var started, ended sync.WaitGroup
	started.Add(n)
	release := make(chan struct{})
	for range n {
		ended.Go(func() {
			started.Done()
			select {
			case <-release:
			case <-time.After(time.Hour):
			}
		})
	}
	started.Wait()
	close(release)
	ended.Wait()
}
