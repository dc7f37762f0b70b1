//go:build interop

package csharp

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// clientEnvironment sets up what the C# tests of the client need, and says where it is.
func (p project) clientEnvironment() []string {
	p.write("control.tsv", p.controlVectors())
	return []string{"CONTROL_VECTORS=" + filepath.Join(p.dir, "control.tsv"), fmt.Sprint("TLS_PORT=", p.serveTLS())}
}

// controlVectors returns control.json in the form that tests/ControlTests.cs reads.
func (p project) controlVectors() string {
	data, err := os.ReadFile("../../../testdata/control.json")
	wiretest.NoError(p, err)
	var sections map[string][]map[string]json.RawMessage
	wiretest.NoError(p, json.Unmarshal(data, &sections))

	var lines strings.Builder
	var printFields func(prefix string, fields map[string]json.RawMessage)
	printFields = func(prefix string, fields map[string]json.RawMessage) {
		for key, value := range fields {
			var nested map[string]json.RawMessage
			if json.Unmarshal(value, &nested) == nil {
				printFields(key+".", nested)
				continue
			}
			text := string(value)
			if value[0] == '"' {
				wiretest.NoError(p, json.Unmarshal(value, &text))
			}
			fmt.Fprintf(&lines, "\t%s%s=%s", prefix, key, text)
		}
	}
	for name, rows := range sections {
		for _, row := range rows {
			lines.WriteString("section=" + name)
			printFields("", row)
			lines.WriteString("\n")
		}
	}
	return lines.String()
}

// serveTLS welcomes every client, with a certificate that no system trusts, and returns its port.
func (p project) serveTLS() int {
	web := httptest.NewTLSServer(nil) // only for its certificate
	web.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: web.TLS.Certificates})
	wiretest.NoError(p, err)
	p.Cleanup(func() { listener.Close() })
	const welcome = "\xff\x04\x0d\x00\x00\x00" + "\x01" + "\x00\x00\x01\x00" + "\x88\x13\x00\x00" + "\x0c\x00\x00\x00"
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			io.WriteString(conn, welcome)
			io.Copy(io.Discard, conn)
			conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestInteropMisuseOfTheClientDoesNotCompile(t *testing.T) {
	statements := []struct {
		code     string
		compiles bool
	}{
		{"c.Send(new Chat());", true},
		{"c.On<Chat>(m => { });", true},
		{"Task<Answer> t = c.CallAsync(new Ask());", true},
		{"c.Send(new Ask());", false},
		{"c.Send(new Answer());", false},
		{"c.On<Ask>(m => { });", false},
		{"c.OnBorrowed<Answer>(m => { });", false},
		{"c.CallAsync(new Chat());", false},
		{"Task<Chat> t = c.CallAsync(new Ask());", false},
	}
	p := newProject(t, nil)
	_, err := p.save(loadProtocol(t, "testdata/game"), Options{Path: "Game.cs", Namespace: "Game"})
	wiretest.NoError(t, err)
	source := "using System.Threading.Tasks; using Game; class Uses { void All(Wire.Client c) {\n"
	for _, s := range statements {
		source += "{ " + s.code + " }\n"
	}
	p.write("Uses.cs", source+"} }\n")
	said, _ := p.compile("mono", "-target:library")
	for i, s := range statements {
		if refused := strings.Contains(said, fmt.Sprintf("Uses.cs(%d,", i+2)); refused == s.compiles {
			t.Errorf("%s should compile: %v; the compiler said:\n%s", s.code, s.compiles, said)
		}
	}
}
