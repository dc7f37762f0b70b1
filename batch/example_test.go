package batch_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/message"
)

func Example() {
	wire, err := batch.Batch{UID: 2, CID: 1, Entries: []batch.Entry{
		{Group: 1, Type: 1, Content: []byte("hello")},
		{Group: 1, Type: 2, Content: []byte("world")},
	}}.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var mux message.Mux[int32]
	mux.HandleClass(1, func(uid int32, m message.Message) error {
		fmt.Printf("user %d, type %d: %q\n", uid, m.Flag, m.Content)
		return nil
	})
	v, err := batch.ParseView(wire)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range v.All() {
		mux.Dispatch(v.UID(), e.Message())
	}
	// Output:
	// user 2, type 1: "hello"
	// user 2, type 2: "world"
}

func ExampleBuilder() {
	updates := make([]batch.Entry, 30)
	for i := range updates {
		updates[i].Content = make([]byte, 100)
	}
	send := func(b *batch.Builder) { fmt.Println(b.Len(), "entries in", b.Size(), "bytes") }

	b := batch.NewBuilder(1200)
	for _, e := range updates {
		err := b.Add(e)
		if errors.Is(err, batch.ErrFull) {
			send(b)
			b.Reset()
			err = b.Add(e)
		}
		if err != nil {
			log.Fatal(err) // e could never fit
		}
	}
	send(b)
	// Output:
	// 10 entries in 1113 bytes
	// 10 entries in 1113 bytes
	// 10 entries in 1113 bytes
}

// A Reader bounds what an HTTP client can make the server hold.
func ExampleReader_httpBody() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		for v, err := range batch.NewReader(req.Body).Views() {
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			fmt.Println("user", v.UID(), "sent", v.Len(), "entry")
		}
	}))
	defer server.Close()

	body, err := batch.Batch{UID: 2, Entries: []batch.Entry{{Content: []byte("hello")}}}.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	response, err := http.Post(server.URL, "application/octet-stream", bytes.NewReader(body))
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status)
	// Output:
	// user 2 sent 1 entry
	// 200 OK
}
