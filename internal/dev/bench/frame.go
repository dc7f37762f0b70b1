package main

import (
	"bytes"

	"github.com/gamewire/gamewire/frame"
)

const frameCount = 4000

func frameSuites() []suite {
	racing := func(ours, byHand func() int) race {
		return race{ops: frameCount, contenders: []contender{timed("frame", ours), timed("by hand", byHand)}}
	}
	buf := make([]byte, 0, 1500)
	return []suite{{"frame", "Frames: Data of 8 to 200 bytes, Text of 4 to 60", []input{
		{"encode Data", func() race {
			data, _ := randomData()
			return racing(func() int { return encodeData(buf, data) }, func() int { return encodeDataByHand(buf, data) })
		}},
		{"encode Text", func() race {
			texts, _ := randomTexts()
			return racing(func() int { return encodeTexts(buf, texts) }, func() int { return encodeTextsByHand(buf, texts) })
		}},
		{"ViewData", func() race {
			_, wires := randomData()
			return racing(func() int { return viewData(wires) }, func() int { return viewDataByHand(wires) })
		}},
		{"Parse Data", func() race {
			_, wires := randomData()
			return racing(func() int { return parseFrames(wires) }, func() int { return parseFramesByHand(wires) })
		}},
		{"Parse Text", func() race {
			_, wires := randomTexts()
			return racing(func() int { return parseFrames(wires) }, func() int { return parseFramesByHand(wires) })
		}},
	}, []ratio{versus("frame", "by hand")}}}
}

func randomData() (frames []frame.Data, wires [][]byte) {
	random := newRandom()
	for range frameCount {
		f := frame.Data{Payload: randomBytes(random, 8+random.IntN(193))}
		frames, wires = append(frames, f), append(wires, must(f.MarshalBinary()))
	}
	return frames, wires
}

func randomTexts() (frames []frame.Text, wires [][]byte) {
	random := newRandom()
	for range frameCount {
		f := frame.Text{From: frame.ID(random.IntN(128)), To: frame.ID(random.IntN(128)), Body: randomText(random, 4, 60)}
		frames, wires = append(frames, f), append(wires, must(f.MarshalBinary()))
	}
	return frames, wires
}

func encodeData(buf []byte, frames []frame.Data) (sum int) {
	for _, f := range frames {
		sum += len(must(f.AppendBinary(buf)))
	}
	return sum
}

func encodeDataByHand(buf []byte, frames []frame.Data) (sum int) {
	for _, f := range frames {
		sum += len(append(append(buf, 0), f.Payload...))
	}
	return sum
}

func encodeTexts(buf []byte, frames []frame.Text) (sum int) {
	for _, f := range frames {
		sum += len(must(f.AppendBinary(buf)))
	}
	return sum
}

func encodeTextsByHand(buf []byte, frames []frame.Text) (sum int) {
	for _, f := range frames {
		sum += len(append(append(buf, 1, byte(f.From), byte(f.To), byte(len(f.Body))), f.Body...))
	}
	return sum
}

func viewData(wires [][]byte) (sum int) {
	for _, wire := range wires {
		if payload, ok := frame.ViewData(wire); ok {
			sum += touch(0, 0, payload)
		}
	}
	return sum
}

func viewDataByHand(wires [][]byte) (sum int) {
	for _, wire := range wires {
		if len(wire) > 0 && wire[0] == 0 {
			sum += touch(0, 0, wire[1:])
		}
	}
	return sum
}

//lint:ignore U1000 storing a frame here makes it escape, as it does in a server
var keptFrame frame.Frame

func touchFrame(f frame.Frame) int {
	keptFrame = f
	if text, ok := f.(frame.Text); ok {
		return int(text.From) + int(text.To) + len(text.Body)
	}
	return touch(0, 0, f.(frame.Data).Payload)
}

func parseFrames(wires [][]byte) (sum int) {
	for _, wire := range wires {
		sum += touchFrame(must(frame.Parse(wire)))
	}
	return sum
}

func parseFramesByHand(wires [][]byte) (sum int) {
	for _, b := range wires {
		if b[0] == 0 {
			sum += touchFrame(frame.Data{Payload: bytes.Clone(b[1:])})
		} else {
			sum += touchFrame(frame.Text{From: frame.ID(b[1]), To: frame.ID(b[2]), Body: string(b[4:][:b[3]])})
		}
	}
	return sum
}
